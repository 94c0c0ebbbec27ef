"""Runs the failing program, builds a theory on an assumption, and changes course on hearing that it was wrong."""

import subprocess
import sys
from pathlib import Path

import forge

session = forge.connect(author="theorist")


def run(source: str) -> forge.BeliefResult:
    orders = Path("orders.csv").read_text()
    done = subprocess.run([sys.executable, "-c", source], input=orders, capture_output=True, text=True, check=False)
    output = (done.stdout or done.stderr).splitlines()[-1]
    return session.observe(f"total.py ends with: {output}", claims=f"total.exit_code = {done.returncode}")


source = Path("total.py").read_text()
failure = run(source)
shape = session.assume("Every row splits into 3 fields", id="shape", claims="fields[row=*] = 3")
theory = session.infer("Someone typed a word into the quantity column", because=[failure, shape])

for event in session.watch(from_revision=theory.revision, kinds=["belief_retracted"]):
    if shape.id in event.belief_ids:
        break
for event in session.poll().news:
    print(f"theorist hears: {event.author} {event.summary}")
print(f"theorist's theory is {forge.name_of(session.belief(theory), 'state')}")

fix = session.did("Replaced split() with the csv module")
session.expect("total.py succeeds", after=fix, claims="total.exit_code = 0")
mended = "import csv\n" + source.replace('[line.split(",") for line in sys.stdin]', "list(csv.reader(sys.stdin))")
print(run(mended))
