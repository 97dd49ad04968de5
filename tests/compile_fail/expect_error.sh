#!/usr/bin/env bash
# Usage: expect_error.sh TEXT COMPILER ARGUMENTS...
# Passes if the compiler's first error holds TEXT. With an empty TEXT it must succeed.
set -uo pipefail
message=$(LC_ALL=C "${@:2}" 2>&1)
status=$?
echo "$message"
if [[ -z $1 ]]; then
  exit $status
fi
[[ $status != 0 && $(grep -m 1 'error:' <<<"$message") == *"$1"* ]]
