#!/usr/bin/env bash
# Installs what is missing, builds Forge, and makes build/forge-beliefs_VERSION_ARCH.deb.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh package
deploy/build.sh installable
rm -f build/forge-beliefs_*.deb
(cd build && cpack)
