#!/usr/bin/env bash
# hades infer: its output and its exit statuses. Usage: infer.sh HADES
set -euo pipefail
verb=infer
# shellcheck source=tests/command/expect.sh
source "$(dirname "$0")/expect.sh"

echo 'MARKOV 2 2 2 2 1 0 2 0 1 2 1 3 4 2 1 1 2' >"$folder/pair.uai"
echo 'MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 0 2 4 0 1 1 0 4 0 1 1 0 4 0 1 1 0' >"$folder/odd.uai"
printf 'MARKOV\n1\n2\n1\n1 0\n2\n1 -1\n' >"$folder/negative.uai"
printf 'c logarithms\nMARKOV 1 3 1 1 0 3 -inf -1 -2\n' >"$folder/logs.LG"
echo 'MARKOV 1 3 1 1 0 3 0 1e-500 1e-400' >"$folder/tiny.uai"
echo '1 0 0' >"$folder/pair.evid"

for method in auto tree bp trws cut qpbo expansion icm mean-field lp exact; do
  expect 0 'energy -1.791759469' "$folder/pair.uai" --method $method
done
expect 0 '"labels":[0,0]' "$folder/pair.uai" --evidence "$folder/pair.evid" --json
expect 0 '"log_z":2.4849066' "$folder/pair.uai" --marginals --json
expect 0 'variable 0: 0.25 0.75' "$folder/pair.uai" --marginals
expect 0 'labels: 1 1' "$folder/pair.uai" --time-limit 0
expect 0 'energy 1,' "$folder/logs.LG"
expect 0 'labels: 2' "$folder/tiny.uai"
expect 0 '"status":"infeasible"' "$folder/odd.uai" --json
expect 0 'none found' "$folder/odd.uai" --method icm
expect 1 'odd.uai: a graph cut needs a submodular model' "$folder/odd.uai" --method cut
expect 1 'needs a forest' "$folder/odd.uai" --method tree
expect 1 "negative.uai:7: value 1 of factor 0 is '-1'" "$folder/negative.uai"
expect 2 'expected auto, tree' "$folder/pair.uai" --method best
expect 2 'time limit is -1' "$folder/pair.uai" --time-limit -1
