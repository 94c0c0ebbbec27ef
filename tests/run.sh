#!/usr/bin/env bash
# Installs what is missing, builds Forge into build/bin, and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh package test
deploy/build.sh
ctest --preset release --parallel "$(nproc)"
tests/clients.sh
