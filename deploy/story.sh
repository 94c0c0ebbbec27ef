#!/usr/bin/env bash
# Replays the normalize_weights() story on a daemon of its own, which it stops and erases at the end.
#
#   story.sh [BIN_DIR [PICTURE]]
#
# The binaries come from BIN_DIR, or else from PATH. The picture goes to PICTURE, or else to ./story.png.
set -euo pipefail

bin=${1:+$1/}
picture=${2:-story.png}
for program in "${bin}forge-server" "${bin}forge-client"; do
  command -v "$program" >/dev/null || {
    echo "story.sh: cannot find $program; usage: story.sh [BIN_DIR [PICTURE]]" >&2
    exit 2
  }
done

# Not under TMPDIR, which may be too long for the path of a socket.
scratch=$(mktemp -d /tmp/forge-story.XXXXXX)
unset "${!FORGE_@}"
export FORGE_SERVER=unix:$scratch/socket FORGE_SESSION=story FORGE_AUTHOR=agent
"${bin}forge-server" --data-dir "$scratch/data" --listen "$FORGE_SERVER" >"$scratch/log" 2>&1 &
daemon=$!
clean_up() {
  kill "$daemon" 2>/dev/null || true
  wait "$daemon" || true
  rm -rf "$scratch"
}
trap clean_up EXIT
"${bin}forge-client" session list --wait 30 >/dev/null || {
  cat "$scratch/log" >&2
  exit 1
}

say() { printf '\n# %s\n' "$1"; }

# Shows a command as one would type it, and runs it.
forge() {
  local word
  printf '\n$ forge-client'
  for word; do
    if [[ $word == *' '* ]]; then printf ' "%s"' "$word"; else printf ' %s' "$word"; fi
  done
  printf '\n'
  "${bin}forge-client" "$@"
}

say "An agent normalises a model's weights, and builds on that."
forge belief add "normalize_weights() called on all layers" --kind action
forge belief add "All layer weights have RMS ≈ 1.0" --kind expectation --depends-on b1
forge belief add "The garbled output must come from the tokenizer" --kind inference --depends-on b2

say "Much later, it measures one layer."
forge belief add "Layer 2 MLP_GATE weights have RMS=1.62 and range [-1.53, 1.63]" --kind observation

say "Why the alarm, and what is at stake?"
forge reason contradiction c1 --explain
forge belief impact b1
forge belief visualize --output "$picture"

say "The agent checks: the call never ran. All that rested on it falls with it."
forge reason resolve c1 --by-retracting b1 --reason "the call was behind a disabled flag"
forge reason contradictions --fail-on low
