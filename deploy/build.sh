#!/usr/bin/env bash
# Builds the given targets, or everything, optimised. The programs go to build/bin.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake --preset release -DFORGE_WERROR="${FORGE_WERROR:-OFF}" --log-level=WARNING >/dev/null
cmake --build --preset release --parallel "$(nproc)" ${1:+--target} "$@"
