#!/usr/bin/env bash
# An installed tree, moved to a path with a space in it, serves a user and an outside C++ project.
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix "$scratch/first" >/dev/null
prefix="$scratch/a prefix"
mv first "$prefix"

expect 'CRITICAL  c1' "$prefix/bin/forge-story"
expect PNG head -c 4 story.png
protoc --proto_path="$prefix/share/forge/proto" --descriptor_set_out=/dev/null forge/v1/belief_service.proto

manual() { zcat "$prefix/share/man/man1/$1.1.gz" | tr -d '\\'; }
expect '^.SS forge-client belief add$' manual forge-client
expect '^.B --depends-on' manual forge-client
expect '^.SS forge-server repair$' manual forge-server
expect '^.B --tls-client-ca FILE' manual forge-server
expect '^.B --max-reported-beliefs N=[0-9]+$' manual forge-server

# What the Tab key offers for the last word.
offers() {
  source "$prefix/share/bash-completion/completions/$1"
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  "_$1"
  echo "${COMPREPLY[*]}"
}
expect '^belief$' offers forge-client bel
expect '^resolve$' offers forge-client --session belief reason res
expect '^--depends-on$' offers forge-client belief add text --dep
expect '^observation$' offers forge-client belief add --kind o
expect '^auto always never$' offers forge-client belief list --color =
expect '^--data-dir$' offers forge-server repair --d
expect '^$' offers forge-server --data-dir ''

cp -r "$root/docs/examples/cpp" example
cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build example/build
PATH=$prefix/bin:$PATH
trap 'forge-client daemon stop; rm -rf "$scratch"' EXIT
expect '^Recorded b1$' example/build/add_belief "The p99 latency is 840 ms"
expect 'p99 latency is 840 ms' forge-client --session example belief list
