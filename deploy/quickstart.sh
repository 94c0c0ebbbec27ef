#!/usr/bin/env bash
# Installs the packages, builds Forge into build/bin, and replays the story that it exists for.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh
deploy/build.sh installable
deploy/story.sh build/bin build/story.png

cat <<'END'

Forge is built. To begin an investigation of your own:

  build/bin/forge-client session goal "Find out why the page is stale"
  build/bin/forge-client belief add "The cache serves an old copy" --kind hypothesis
  build/bin/forge-client belief add "The page is stale with the cache off" --kind observation --refutes b1
  build/bin/forge-client session status
  build/bin/forge-client --help
END
