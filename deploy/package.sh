#!/usr/bin/env bash
# Installs what is missing, builds Forge, and makes the packages named, or both:
#
#   deb     build/forge-beliefs_VERSION_ARCH.deb
#   wheel   build/dist/forge_beliefs-VERSION-py3-none-manylinux….whl, which needs micromamba
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh package
if [ $# = 0 ]; then
  set -- deb wheel
  command -v micromamba >/dev/null || { echo "Without micromamba, only the .deb is made." >&2 && set -- deb; }
fi
for package; do
  case $package in
    deb)
      deploy/build.sh installable
      rm -f build/forge-beliefs_*.deb
      (cd build && cpack)
      ;;
    wheel) deploy/wheel/build.sh ;;
    *)
      echo "package.sh: $package is neither deb nor wheel" >&2
      exit 2
      ;;
  esac
done
