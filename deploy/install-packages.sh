#!/usr/bin/env bash
# Installs the Debian packages that Forge needs to build, and those of any further groups named: package, test,
# lint, fuzz, bench. It does nothing when they are all there, and uses sudo when it is not run as root.
set -euo pipefail

# A Node.js from elsewhere brings its own npm, and may conflict with Debian's.
node="nodejs npm"
! command -v npm >/dev/null || node=""

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config mold libgrpc++-dev protobuf-compiler-grpc libprotobuf-dev protobuf-compiler
           libabsl-dev librocksdb-dev libicu-dev libstemmer-dev libz3-dev libcli11-dev nlohmann-json3-dev libfmt-dev
           libspdlog-dev libssl-dev prometheus-cpp-dev libcivetweb-dev zlib1g-dev libgtest-dev libgmock-dev graphviz
           fonts-dejavu-core libjemalloc-dev libre2-dev libexpat1-dev libtomlplusplus-dev libboost-dev
           libpq-dev ca-certificates $node"
  [package]="dpkg-dev file python3-venv"
  [test]="chromium curl git openssl bsdutils postgresql python3-venv"
  [lint]="clang-format-19 clang-tidy-22 clang-22"
  [fuzz]="clang-19 libclang-rt-19-dev"
  [bench]="libbenchmark-dev etcd-server git postgresql python3-venv"
)

missing=()
for group in build "$@"; do
  for package in ${groups[$group]:?is no group; choose from ${!groups[*]}}; do
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
