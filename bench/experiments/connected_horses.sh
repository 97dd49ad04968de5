#!/usr/bin/env bash
# The segmentation CRF on the Weizmann horses, with and without a connected horse, over five seeds.
# Usage: connected_horses.sh HADES DATA_FOLDER
set -euo pipefail
hades=$1
data=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for constraint in "" "--connected=horse"; do
  for seed in 0 1 2 3 4; do
    "$hades" train segmentation "$data/train.txt" -o "$folder/model" --seed $seed $constraint \
      --feature-cache "$folder/cache" >/dev/null 2>&1
    echo "seed $seed ${constraint:-unconstrained}"
    "$hades" eval "$folder/model" "$data/test.txt" --feature-cache "$folder/cache" | tail -n 2
  done
done
