#!/usr/bin/env bash
# Run in client/web, this writes the page's files to the folder named. It installs what is missing first.
set -euo pipefail
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --omit=dev --no-audit --no-fund --loglevel=error
npm run --silent build -- "$1"
