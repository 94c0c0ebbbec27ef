# shellcheck shell=bash
# Sourced by a test whose argument is the build folder. Sets root, build and scratch, and moves into the last.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
scratch=$(mktemp -d /tmp/forge-test.XXXXXX)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The defaults point away from the user's own daemon.
unset "${!FORGE_@}"
export HOME=$scratch XDG_RUNTIME_DIR=$scratch XDG_DATA_HOME=$scratch

# expect PATTERN COMMAND... fails the test unless the command succeeds, and a line of its output matches.
expect() {
  local output
  output=$("${@:2}") && grep -Eq -- "$1" <<<"$output" && return
  printf '%s\nExpected success and "%s" from: %s\n' "$output" "$1" "${*:2}" >&2
  exit 1
}
