#!/usr/bin/env bash
# Writes FOLDER/NAME.1.gz and FOLDER/NAME.bash from a program's own help, so that neither can fall behind it.
#
#   generate.sh PROGRAM FOLDER
set -euo pipefail
shopt -s inherit_errexit
here=$(dirname "$0")
program=$1
name=${program##*/}
stem=$2/$name

# Prints the help of a command and of all below it, each after a line such as "@ forge-client belief add".
pages() {
  local help command
  help=$("$program" "$@" --help)
  printf '@ %s\n%s\n' "$name${*:+ $*}" "$help"
  sed -En '/^Commands:$/,/^$/s/^  ([a-z][a-z-]*).*/\1/p' <<<"$help" | while read -r command; do
    pages "$@" "$command"
  done
}

# The scripts expect two spaces between an option and its meaning. After a long option comes a new line.
help=$(pages | sed -Ez 's/\n {20,}/  /g')
version=$("$program" --version)

mkdir -p "$2"
sed "s/\\\\/\\\\e/g; s/-/\\\\-/g; s/'/\\\\(aq/g" <<<"$help" |
  awk -v version="${version#* }" -f "$here/man.awk" | gzip -9n >"$stem.1.gz"
awk -f "$here/words.awk" <<<"$help" |
  sed -e "s/PROGRAM/$name/g" -e '/# TABLE$/{r /dev/stdin' -e 'd}' "$here/completion.bash" >"$stem.bash"
