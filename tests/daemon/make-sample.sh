#!/bin/bash
# Writes a sample data folder in the format of the given build, beside the answers that the build gave from it. Run it
# once for each new format, and never again for one that has been released.
#
#   tests/daemon/make-sample.sh build/bin tests/daemon/format-2
set -euo pipefail

bin=${1:?the folder that holds forge-server and forge-client}
sample=${2:?the folder to write}
work=$(mktemp -d)
daemon=
trap '[ -z "$daemon" ] || kill "$daemon"; rm -rf "$work"' EXIT

start() {
  "$bin/forge-server" --data-dir "$work/data" --listen "unix:$work/socket" --log-level warning &
  daemon=$!
}
stop() {
  kill "$daemon"
  wait "$daemon"
  daemon=
}
export FORGE_SERVER=unix:$work/socket FORGE_SESSION=sample FORGE_AUTHOR=agent-1
ask() { "$bin/forge-client" --wait 30 --json "$@"; }
tell() { ask "$@" >/dev/null; }

# Between them, these make every kind of change that a record can hold.
start
tell belief add "Applied normalize_weights() to all layers" --kind action --id normalize --request-id first
tell belief add "All layers have RMS of about 1.0" --kind expectation --id even --depends-on normalize \
  --claim 'rms[layer=*] ~= 1.0'
tell belief add "Layer 2 has RMS 1.62" --kind observation --id layer2 --claim 'rms[layer=2] = 1.62' \
  --tool inspect --raw-value 1.6203
tell reason investigate c1 --author agent-2
tell belief add "The header size is 24 bytes" --kind assumption --id header --citation "the format's manual"
tell belief add "The payload starts after the header" --kind inference --id payload --depends-on header
tell belief add "The header size is 32 bytes" --kind observation --id measured
tell reason resolve c2 --by-retracting header --reason "the manual is out of date"
tell session checkpoint midway
tell session fork branch --checkpoint midway
tell belief add "This session will not last" --kind assumption --session doomed
tell session delete doomed
# A restart moves all that into a table, and what follows stays in the write-ahead log.
stop
start
tell belief add "The pool holds 8 workers" --kind observation --id small --claim 'pool.workers = 8'
tell belief add "Resized the pool" --kind action --id resize --changes-state --affects pool.workers
tell belief add "The pool holds 16 workers" --kind observation --id large --claim 'pool.workers = 16'
tell belief add "The pool holds 16 workers" --kind observation --claim 'pool.workers = 16' --author agent-2
tell belief add "Die Warteschlange läuft über (队列)" --kind inference --id queue --confidence 0.9
tell belief link queue large --type causal --strength 0.8
tell belief link queue measured
tell belief unlink queue measured
tell belief update large --confidence 0.85
tell belief retract measured --reason "wrong file"
tell belief restore measured
tell belief replace payload "The payload starts at byte 32" --kind inference --depends-on measured --reason "measured"
tell reason report queue measured --reason "they cannot both hold"
tell reason ignore c3 --reason "they can"
tell session settings --threshold 0.75
tell session goal "Why is the footer lost?"
tell belief add "The writer skips the last flush" --kind hypothesis --id flush
tell belief add "The reader stops early" --kind hypothesis --id early
tell belief add "Enlarged the read buffer" --kind action --id enlarge --depends-on early
tell belief add "The footer comes back" --kind expectation --id back --depends-on enlarge
tell belief add "It is not even on disk" --kind observation --id disk --refutes back early --confirms flush
tell belief add "Shrank the read buffer again" --kind action --id undo --reverts enlarge
tell belief settle early --reopen
tell belief settle early --refuted-by disk
tell belief add "One run" --kind observation --id run --sample --claim 'mask = 0xFFFFFFFFFFFFFFFF'
tell session settings --noise 0.2
tell session conclude --cause flush --remaining "flush on close"
tell belief add "The trailer is short" --kind observation --id trailer --claim 'trailer.size = 4'

mkdir -p "$sample"
ask session list >"$sample/sessions.json"
ask belief list >"$sample/beliefs.json"
ask reason contradictions --all >"$sample/contradictions.json"
ask session history >"$sample/events.json"
"$bin/forge-client" session export >"$sample/export.jsonl"
stop
rm -rf "$sample/data" "$work/data/LOCK" "$work/data/RESERVE" "$work/data/db/LOCK"
cp -r "$work/data" "$sample/data"
