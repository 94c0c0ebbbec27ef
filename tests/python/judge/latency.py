"""Measures how long after its belief a finding of the default model arrives, in a session of 1,000 beliefs.

    PYTHONPATH=tests/python build/venv/bin/python tests/python/judge/latency.py CASES.jsonl...

The cases' statements are poured into one session, without actions. The last belief of each conflict between two is
held back, and those are then recorded one at a time.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import SCRIPTS, Daemon

import forge

SIZE = 1000
PACE = 1.5  # Seconds between two beliefs.


def split(files: list[str]) -> tuple[list[forge.v1.NewBelief], list[forge.v1.NewBelief]]:
    """The beliefs to begin with, and those to hold back."""
    present, held = [], []
    for line in (line for file in files for line in Path(file).read_text(encoding="utf-8").splitlines()):
        case = json.loads(line)
        last = {conflict["beliefs"][-1] for conflict in case["conflicts"] if len(conflict["beliefs"]) == 2}
        for belief in case["beliefs"]:
            if belief["kind"] != "action":
                new = forge.belief(belief["kind"], belief["statement"], id=f"n{len(present) + len(held)}")
                (held if belief["id"] in last else present).append(new)
        if len(present) >= SIZE:
            return present, held
    sys.exit(f"the cases hold only {len(present)} beliefs to begin with; give more files")


def measure(session: forge.Session, held: list[forge.v1.NewBelief]) -> list[float]:
    """From the commit of a belief to the commit of its finding, in seconds."""
    for belief in held:
        if not session.check(belief.statement).contradictions:
            session.add_all([belief])
            time.sleep(PACE)
    time.sleep(4 * PACE)
    return [
        (found.time.ToNanoseconds() - session.belief(found.belief_ids[-1]).time.ToNanoseconds()) / 1e9
        for found in session.contradictions()
        if found.report.model
    ]


def main() -> None:
    present, held = split(sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder)) as daemon:
        session = forge.connect("latency", server=daemon.address)
        session.add_all(present)
        flags = ["--server", daemon.address, "--session", session.name, "--state-dir", folder, "--from-now"]
        command = [SCRIPTS / "forge-judge", *flags]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as judge:
            try:
                if not any("watching" in line for line in judge.stderr):
                    sys.exit("forge-judge did not start")
                delays = measure(session, held)
            finally:
                judge.terminate()
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10  # The daemon has not ended yet.
    print(f"{len(delays)} findings: median {statistics.median(delays):.2f} s, longest {max(delays):.2f} s")
    print(f"peak memory {peak} MiB; load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
