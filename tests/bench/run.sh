#!/usr/bin/env bash
# Builds Forge and the benchmark programs, installs the peers under build/bench, and prints a table of ratios.
#
#   tests/bench/run.sh                  every row, at full size
#   tests/bench/run.sh add impact       only these rows; --list names them all
#   tests/bench/run.sh --shrink 100     a quick trial, with sessions a hundredth of the size
#
# It needs the Debian packages libbenchmark-dev, etcd-server, postgresql, npm and python3-venv. With FORGE_BIN_DIR set,
# it builds nothing and measures the programs in that folder. Data goes under TMPDIR, or /var/tmp, which must be on a real
# disk.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ -z ${FORGE_BIN_DIR:-} ]]; then
  deploy/build.sh forge-server forge-client forge-bench >&2
fi

venv=build/bench/venv
[[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --requirement tests/bench/requirements.txt

export FORGE_BIN_DIR=${FORGE_BIN_DIR:-$PWD/build/bin} TMPDIR=${TMPDIR:-/var/tmp}
exec "$venv/bin/python" tests/bench/main.py "$@"
