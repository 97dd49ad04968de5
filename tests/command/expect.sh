# shellcheck shell=bash
# Sourced by the test of one verb, which sets `verb` and has the command as its first argument.
hades=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# expect STATUS TEXT ARGUMENTS...
expect() {
  local status=0 output
  output=$("$hades" "${verb:?}" "${@:3}" 2>&1) || status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    echo "$verb ${*:3}: expected status $1 and '$2', got $status and: $output"
    exit 1
  fi
}
