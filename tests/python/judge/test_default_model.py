"""The default model, as users get it. It is a large download, so these run only with FORGE_TEST_MODEL=1."""

import os

import pytest
from forge.judge.flags import DEFAULT_MODEL
from forge.judge.nli import CrossEncoder

pytestmark = pytest.mark.skipif(os.environ.get("FORGE_TEST_MODEL") != "1", reason="set FORGE_TEST_MODEL=1 (870 MB)")

CONFLICTS = [
    (
        "Retrying `POST /charges` with the same key is harmless because the endpoint is idempotent",
        "Replaying one `POST /charges` with an identical key billed the card twice",
    ),
    ("The archive never leaves this machine", "The archive was uploaded to a bucket overseas"),
]
NEAR_MISSES = [
    ("The archive never leaves this machine", "The archive is kept on the local disk"),
    ("The import job is slow", "The import job reads each row with a query of its own"),
    ("Layer 2 has RMS 1.0", "Layer 3 has RMS 1.6"),
]


def test_it_reports_the_conflicts_and_not_the_near_misses(client, start_judge):
    for number, (first, second) in enumerate(CONFLICTS + NEAR_MISSES):
        session = client.session(f"case-{number}")
        session.assume(first)
        session.observe(second)
    process = start_judge("--all-sessions", "--once")
    complaints = process.communicate()[1]
    assert process.returncode == 0, complaints
    found = [[each.report.model for each in client.session(s.name).contradictions()] for s in client.sessions()]
    assert found == [[DEFAULT_MODEL]] * len(CONFLICTS) + [[]] * len(NEAR_MISSES)


def test_its_scores_are_those_of_transformers_in_32_bits():
    model = CrossEncoder(DEFAULT_MODEL, threshold=0.5)
    filler = " ".join(f"Worker {number} finished its batch and went idle." for number in range(20))
    for premise, hypothesis, expected in [
        ("The cache is warm on every node", "One node has a cold cache", 0.9994),
        ("The cache is warm", "The build uses clang", 0.0003),
        (f"The lock is held by the scheduler. {filler}", "Nobody is waiting for the lock", 0.0109),
    ]:
        assert model.contradiction(premise, hypothesis) == pytest.approx(expected, abs=0.003)
