#!/usr/bin/env bash
# Installs the packages, builds Forge into build/bin, and replays the story that it exists for.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/install-packages.sh
deploy/build.sh installable
deploy/story.sh build/bin build/story.png

cat <<'END'

Forge is built. To begin an investigation of your own:

  build/bin/forge-client belief add "The cache is enabled" --kind assumption
  build/bin/forge-client --help
END
