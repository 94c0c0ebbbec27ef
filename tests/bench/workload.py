"""A long debugging session, the same on every run.

Its sentences are of the kinds that agents write, so the reader has work to do, and their common words are shared by
thousands of beliefs. A belief has about three edges, everything rests on the first, and 2% of beliefs conflict.
"""

import itertools
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

CONFLICT_SHARE = 0.02
EPISODE_LENGTH = 40

SERVICES = ["checkout", "gateway", "indexer", "billing", "search", "ingest", "scheduler", "auth", "mailer", "ledger"]
METRICS = [
    ("p99 latency", " ms"),
    ("queue depth", ""),
    ("heap usage", " MiB"),
    ("connect timeout", " s"),
    ("pool size", ""),
    ("throughput", " req/s"),
    ("startup time", " s"),
    ("retry count", ""),
    ("payload size", " bytes"),
    ("replication lag", " ms"),
]
PARTS = ["cache", "tracing", "compression", "circuit breaker", "keepalive", "rate limiter", "prefetch", "autoscaler"]
MEASUREMENTS = [
    "The {metric} of {host} is {value}",
    "{host} has a {metric} of {value}",
    "The {metric} on {host} was {value}",
]
# With the kind of belief, and how often it occurs beside measurements, which have a weight of 10.
REMARKS = [
    ("observation", "The {part} is enabled on {host}", 1.0),
    ("observation", "The log of {host} shows no errors from the {part}", 1.0),
    ("observation", "test_{service}_{number} passes with the {part} mocked out", 1.0),
    ("inference", "The slowdown on {host} comes from the {part} rather than the network", 1.5),
    ("inference", "The {part} on {host} holds its lock while it waits for the database", 1.5),
    ("assumption", "{host} uses the default {part} settings", 1.0),
    ("action", "Read the {part} configuration of {host}", 1.0),
    ("action", "Restarted {host} to clear the {part}", 1.0),
]


@dataclass
class Belief:
    id: str
    kind: str
    statement: str
    premises: dict[str, float] = field(default_factory=dict)  # From id to strength.

    def to_import(self) -> Json:
        edges = [{"id": premise, "strength": strength} for premise, strength in self.premises.items()]
        return {"id": self.id, "kind": self.kind, "statement": self.statement, "depends_on": edges}

    def to_request(self) -> Json:
        return self.to_import() | {"kind": f"BELIEF_KIND_{self.kind.upper()}"}


def _sentences(rng: random.Random) -> Iterator[tuple[str, str]]:
    """Kinds and statements. Each episode has hosts of its own, so conflicts arise only where they are planted."""
    for episode in itertools.count():
        subjects = [(s, metric, unit) for s in rng.sample(SERVICES, 5) for metric, unit in METRICS]
        rng.shuffle(subjects)
        for service, metric, unit in subjects[:EPISODE_LENGTH]:
            words = {"service": service, "host": f"{service}-{episode}", "metric": metric, "number": episode}
            (remark,) = rng.choices([None, *REMARKS], [10, *(weight for _, _, weight in REMARKS)])
            if remark:
                kind, form, _ = remark
                yield kind, form.format(part=rng.choice(PARTS), **words)
                continue
            value = rng.randrange(2, 900)
            if rng.random() < 0.1:
                yield "action", "Set the {metric} of {host} to {value}".format(value=f"{value}{unit}", **words)
                yield "expectation", "The {metric} of {host} should be {value}".format(value=f"{value}{unit}", **words)
            yield "observation", rng.choice(MEASUREMENTS).format(value=f"{value}{unit}", **words)
            # About half of all beliefs are measurements.
            if rng.random() < 2 * CONFLICT_SHARE:
                yield "observation", rng.choice(MEASUREMENTS).format(value=f"{2 * value}{unit}", **words)


def session(start: int, stop: int) -> Iterator[Belief]:
    """The beliefs b<start> up to, but without, b<stop>."""
    sentences = itertools.islice(_sentences(random.Random(1)), start, stop)
    for number, (kind, statement) in enumerate(sentences, start):
        rng = random.Random(number)
        premises = []
        if number > 0:
            # The belief just before, which for an expectation is its action; a recent one; and one from anywhere.
            premises = [number - 1] if kind == "expectation" else []
            premises += [max(0, number - rng.randint(1, EPISODE_LENGTH)) for _ in range(2 - len(premises))]
            premises.append(rng.randrange(number))
        yield Belief(f"b{number}", kind, statement, {f"b{p}": rng.randint(60, 100) / 100 for p in premises})


def edges(beliefs: Iterable[Belief]) -> Iterator[tuple[int, int, float]]:
    """Each edge of session() as the numbers of its belief and its premise, and its strength."""
    for belief in beliefs:
        for premise, strength in belief.premises.items():
            yield int(belief.id[1:]), int(premise[1:]), strength
