#!/usr/bin/env bash
# Sets up build/venv and the npm packages, then tests the Python and TypeScript clients, forge-mcp, the page and the examples
# against the binaries in FORGE_BIN_DIR, or else build/bin. The scenarios in tests/clients also test the C++ client, with
# the driver in ../tests/bin from there.
#
#   tests/clients.sh [PYTEST-ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."
FORGE_BIN_DIR=$(realpath -m "${FORGE_BIN_DIR:-build/bin}")
export FORGE_BIN_DIR npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
[[ -x $FORGE_BIN_DIR/forge-server ]] || {
  echo "clients.sh: there is no forge-server in $FORGE_BIN_DIR; build it first" >&2
  exit 2
}

set_up_python() {
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  build/venv/bin/pip install --quiet --no-compile -r tests/python/requirements.txt -e 'client/python[mcp,judge]'
  # The client looks for the programs beside Python, so build/venv/bin/forge-mcp works whatever PATH its host gives it.
  ln -sfr "$FORGE_BIN_DIR"/forge-{server,client} build/venv/bin/
}

# The tests and examples run on what `npm pack` makes, installed as a user would.
set_up_typescript() {
  rm -rf build/typescript
  mkdir -p build/typescript
  (cd client/typescript && npm ci --ignore-scripts --loglevel=error && npm pack --pack-destination ../../build/typescript)
  npm install --loglevel=error --prefer-offline --prefix build/typescript ./build/typescript/*.tgz
  client/typescript/node_modules/.bin/tsc --project tests/typescript
  (cd client/web && npm ci --loglevel=error)
}

mkdir -p build
set_up_typescript >build/typescript.log 2>&1 &
typescript=$!
set_up_python
wait $typescript || {
  cat build/typescript.log >&2
  exit 1
}

node --test --test-reporter=spec build/typescript/tests/typescript/*.test.mjs
(cd client/web && npm test --silent)
build/venv/bin/pytest --quiet --numprocesses 2 tests/clients
build/venv/bin/pytest --quiet --numprocesses 2 --dist loadfile tests/python "$@"
