#!/usr/bin/env bash
# Runs the C++ tests with conda-forge's current compiler, gRPC, Protobuf and RocksDB. It needs micromamba.
# Those of installing are left out, since they expect the system's libraries.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh test
# shellcheck source=deploy/wheel/toolchain.sh
. deploy/wheel/toolchain.sh
cmake -S . -B build/wheel/tests -G Ninja -DCMAKE_BUILD_RPATH="$toolchain/lib" --log-level=WARNING
cmake --build build/wheel/tests --parallel "$(nproc)" -- -k 0
ctest --test-dir build/wheel/tests --parallel "$(nproc)" --output-on-failure --exclude-regex Install
