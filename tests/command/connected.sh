#!/usr/bin/env bash
# hades connected: its output, its node numbers and its exit statuses. Usage: connected.sh HADES
set -euo pipefail
verb=connected
# shellcheck source=tests/command/expect.sh
source "$(dirname "$0")/expect.sh"

printf '%s\n' 'SECTION Graph' 'Nodes 4' 'E 1 2' 'E 2 3' 'E 3 4' END \
  'SECTION Terminals' 'T 1 -2' 'T 2 3' 'T 3 -1' 'T 4 2.5' END EOF >"$folder/path.stp"
sed 's/E 3 4/E 3 5/' "$folder/path.stp" >"$folder/bad.stp"

expect 0 '{"weight":4.5,"upper_bound":4.5,"optimal":true,"nodes":[2,3,4]}' "$folder/path.stp" --json
expect 0 '3 of 4 nodes: 2 3 4' "$folder/path.stp"
expect 0 'upper bound' "$folder/path.stp" --time-limit 0
expect 1 'bad.stp:5: there is no node 5' "$folder/bad.stp"
expect 1 'absent.stp: cannot read' "$folder/absent.stp"
expect 2 'time limit is -1' "$folder/path.stp" --time-limit -1
