"""Fits the weights in server/detect/model/weights.h to the corpus's long investigations, and rewrites their table.

    deploy/build.sh forge-features && build/venv/bin/python tests/accuracy/fit.py build/bin/forge-features

Run it after a change to the features, then build again. It never sees the held-out files.
"""

import argparse
import json
import re
import subprocess
from pathlib import Path

import numpy as np
from corpus import LONG, Case, read, sets_of
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

WEIGHTS = Path(__file__).parents[2] / "server/detect/model/weights.h"
# Holds the weights towards zero, so that a feature seen in a few cases cannot decide.
RIDGE = 0.5

Vector = NDArray[np.float64]


def conflicting_pairs(case: Case) -> set[tuple[int, int]]:
    """The places of each conflict's last member and of every other."""
    place = {belief["id"]: number for number, belief in enumerate(case["beliefs"])}
    pairs = set()
    for conflict in case["conflicts"]:
        for ids in sets_of(conflict):
            *others, last = sorted(place[name] for name in ids)
            pairs |= {(other, last) for other in others}
    return pairs


def gather(program: str, cases: list[Case]) -> tuple[Vector, Vector]:
    """The features of every candidate question, and whether each names the other side of a conflict."""
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    output = subprocess.run([program], input=lines, capture_output=True, text=True, check=True).stdout
    features, conflicts = [], []
    for case, line in zip(cases, output.splitlines(), strict=True):
        labelled = conflicting_pairs(case)
        for row in json.loads(line):
            features.append(row["features"])
            conflicts.append((row["earlier"], row["later"]) in labelled)
    return np.array(features), np.array(conflicts, dtype=float)


def fit(features: Vector, conflicts: Vector) -> Vector:
    ridge = np.full(features.shape[1], RIDGE)
    ridge[0] = 0  # The constant.

    def loss(weights: Vector) -> tuple[float, Vector]:
        scores = features @ weights
        cost = np.sum(np.logaddexp(0, scores) - conflicts * scores) + ridge @ weights**2 / 2
        return cost, (expit(scores) - conflicts) @ features + ridge * weights

    return minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B").x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the built forge-features")
    features, conflicts = gather(parser.parse_args().program, [case for name in LONG for case in read(name)])
    weights = iter(fit(features, conflicts))
    WEIGHTS.write_text(re.sub(r"-?[\d.]+F", lambda _: f"{next(weights):.2f}F", WEIGHTS.read_text()))
    print(f"Fitted to {len(conflicts):,} pairs, of which {conflicts.sum():,.0f} conflict")


if __name__ == "__main__":
    main()
