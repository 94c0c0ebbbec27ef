#!/usr/bin/env bash
# Installed as forge-story.
set -euo pipefail

usage="Replays the normalize_weights() story
Usage: ${0##*/} [OPTIONS] [BIN_DIR [PICTURE]]

It runs a daemon of its own, which it stops and erases at the end.

Arguments:
  BIN_DIR      Where forge-server and forge-client are; by default beside this program, or on PATH
  PICTURE      Where the picture goes; by default story.png

Options:
  -h,--help    Print this help
  --version    Print the version"

refuse() {
  echo "${0##*/}: $1; see ${0##*/} --help" >&2
  exit 2
}

show_version=
case ${1-} in
  -h | --help) echo "$usage" && exit ;;
  --version) show_version=yes && shift ;;
  -*) refuse "there is no option $1" ;;
esac

here=$(dirname "$(realpath "$0")")
bin=${1:+$1/}
[[ $bin || ! -x $here/forge-server ]] || bin=$here/
picture=${2:-story.png}
for program in "${bin}forge-server" "${bin}forge-client"; do
  command -v "$program" >/dev/null || refuse "cannot find $program"
done
if [[ $show_version ]]; then
  "${bin}forge-client" --version | sed s/client/story/
  exit
fi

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

say "An agent is debugging a model. It normalises the weights, and builds on that."
forge session goal "Find out why the model's output is garbled"
forge belief add "normalize_weights() called on all layers" --kind action
forge belief add "All layer weights have RMS ≈ 1.0" --kind expectation --depends-on b1
forge belief add "The garbled output must come from the tokenizer" --kind inference --depends-on b2

say "Much later, it measures one layer."
forge belief add "Layer 2 MLP_GATE weights have RMS=1.62 and range [-1.53, 1.63]" --kind observation

say "Why the alarm, and what is at stake?"
forge reason contradiction c1 --explain
forge belief impact b1
if command -v dot >/dev/null; then
  forge belief visualize --output "$picture"
else
  say "With Graphviz installed, there would be a picture too."
fi

say "It has two explanations, and evidence rules one out."
forge belief add "normalize_weights() computes the wrong scale" --kind hypothesis
forge belief add "A disabled flag skips normalize_weights()" --kind hypothesis
forge belief add "Run by hand, the function scales a test tensor correctly" --kind observation --refutes b5

say "When the agent does not say what an observation settles, Forge asks."
forge belief add "config.yaml leaves the normalize flag disabled" --kind observation
forge belief settle b6 --confirmed-by b8

say "So the call never ran. All that rested on it falls with it."
forge reason resolve c1 --by-retracting b1 --reason "the call was behind a disabled flag"

say "The agent tries a fix, says what it expects, and looks."
forge belief add "Enabled the normalize flag" --kind action --depends-on b6
forge belief add "The model writes readable text" --kind expectation --depends-on b9
forge belief add "All 20 test prompts get fluent answers" --kind observation --confirms b10
forge session conclude --cause b6 --fix b9
forge reason contradictions --fail-on low

say "Whoever comes next reads the briefing."
forge session status
