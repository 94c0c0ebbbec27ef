"""Measures Forge beside its floors and peers, and prints a table of ratios. Start it with run.sh."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import assistant_rows
import cluster_rows
import mcp_rows
import read_rows
import shape_rows
import strain_rows
import write_rows
from rig import BenchError, Rig
from table import Line, markdown

ROWS = {
    "add": write_rows.add,
    "add-baseline": write_rows.add_baseline,
    "add-16": write_rows.add_16,
    "add-growth": write_rows.add_growth,
    "mcp": mcp_rows.mcp,
    "impact": read_rows.impact,
    "impact-peers": read_rows.impact_peers,
    "impact-huge": read_rows.impact_huge,
    "search": read_rows.search,
    "isolation": strain_rows.isolation,
    "statements": strain_rows.statements,
    "claims": strain_rows.claims,
    "watchers": strain_rows.watchers,
    "estimate": strain_rows.estimate,
    "stop": strain_rows.stop,
    "import": write_rows.import_file,
    "rescan": write_rows.rescan,
    "restart": read_rows.restart,
    "memory": read_rows.memory,
    "cli": read_rows.command_line,
    "postgres-add": cluster_rows.add,
    "postgres-failover": cluster_rows.failover,
    "postgres-cost": cluster_rows.cost,
    "hook": assistant_rows.hook,
    "run": assistant_rows.run_command,
    "chain": shape_rows.chain,
    "chain-downwards": shape_rows.chain_downwards,
    "ladder": shape_rows.ladder,
    "star": shape_rows.star,
    "values": shape_rows.values,
    "sessions": shape_rows.sessions,
    "picture": shape_rows.picture,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/bench/run.sh", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="the rows to measure; by default all")
    parser.add_argument("--list", action="store_true", help="name the rows, and measure nothing")
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="divide the sizes by N, for a quick trial")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"no row is called {unknown[0]}; --list names them")
    if options.shrink < 1:
        parser.error("--shrink must be at least 1")
    if options.list:
        print("\n".join(f"{name:16} {row.__doc__}" for name, row in ROWS.items()))
        return 0

    lines: list[Line] = []
    failed = []
    with tempfile.TemporaryDirectory(prefix="forge-bench-") as scratch:
        rig = Rig(Path(scratch), options.shrink)
        for name in options.rows or ROWS:
            print(f"measuring {name}", file=sys.stderr)
            try:
                with rig.cleanup:
                    for line in ROWS[name](rig):
                        lines.append(line)
                        print(markdown([line]).splitlines()[-1], file=sys.stderr)
            except (BenchError, OSError) as error:
                print(f"{name} was not measured: {error}", file=sys.stderr)
                failed.append(name)

    print(markdown(lines))
    print(f"\n{os.cpu_count()} cores; load average {os.getloadavg()[0]:.1f} at the end.")
    if options.shrink > 1:
        print("The targets are meant for the full sizes, and this run was shrunk.")
    if failed:
        print(f"Not measured: {', '.join(failed)}.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
