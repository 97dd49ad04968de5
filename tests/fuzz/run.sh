#!/usr/bin/env bash
# Fuzzes each target, or those named, for so many CPU seconds. Usage: run.sh BUILD SECONDS [TARGET...]
# The corpus and any failing input are kept under BUILD.
set -euo pipefail
tests=$(dirname "$0")/..
build=$1
seconds=$2
targets=("${@:3}")
((${#targets[@]} > 0)) ||
  targets=(svmlight crfsuite conll templates uai stp npy images text-models image-models checkpoints)

for target in "${targets[@]}"; do
  case $target in
  *-models) program=models seeds=$tests/fixtures/models longest=150000 ;;
  checkpoints) program=checkpoints seeds=$build/corpus/$target longest=48 ;;
  *) program=readers seeds=$tests/fuzz/seeds/$target longest=1024 ;;
  esac
  mkdir -p "$build/corpus/$target"
  (
    ulimit -S -t "$seconds"
    HADES_FUZZ_TARGET=$target "$build/tests/fuzz-$program" "$build/corpus/$target" "$seeds" \
      -max_len=$longest -timeout=60 -print_final_stats=1 -artifact_prefix="$build/$target-"
  )
done
