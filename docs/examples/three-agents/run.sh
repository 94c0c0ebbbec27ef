#!/usr/bin/env bash
# Three processes debug total.py in one session: a theorist in Python, a measurer in TypeScript and a reviewer on the
# command line. Run tests/run.sh once before, and have forge-client on PATH.
set -euo pipefail
cd "$(dirname "$0")"
build=../../../build
export FORGE_SESSION=${FORGE_SESSION:-orders-$$}

$build/venv/bin/python theorist.py &
theorist=$!
trap 'kill $theorist 2>/dev/null' ERR

node $build/typescript/docs/examples/three-agents/measurer.mjs
forge-client --author reviewer reason resolve c1 --by-retracting shape --reason "a quoted name holds a comma"
wait $theorist
