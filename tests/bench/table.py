"""One line of the result: a figure of Forge's, the figure that it is held against, and the target for their ratio."""

from dataclasses import dataclass

SCALES = {
    "s": [(1, "s"), (1e-3, "ms"), (1e-6, "µs")],
    "/s": [(1e3, "k/s"), (1, "/s")],
    "B": [(2**20, "MiB"), (2**10, "KiB"), (1, "B")],
    "%": [(0.01, "%")],
}


@dataclass
class Line:
    work: str
    forge: float
    against: str
    reference: float
    unit: str = "s"
    at_most: float | None = None
    at_least: float | None = None
    speedup: bool = False  # The ratio is how many times faster Forge is, and not how many times slower.

    def cells(self) -> list[str]:
        ratio = self.reference / self.forge if self.speedup else self.forge / self.reference
        times = "× faster" if self.speedup else "×"
        target = verdict = ""
        if self.at_most is not None:
            target, verdict = f"≤ {self.at_most:g}{times}", "met" if ratio <= self.at_most else "MISSED"
        elif self.at_least is not None:
            target, verdict = f"≥ {self.at_least:g}{times}", "met" if ratio >= self.at_least else "MISSED"
        figures = [self._show(self.forge), self.against, self._show(self.reference)]
        return [self.work, *figures, f"{ratio:.2f}{times}", target, verdict]

    def _show(self, value: float) -> str:
        scales = SCALES[self.unit]
        scale, name = next((entry for entry in scales if value >= entry[0]), scales[-1])
        return f"{value / scale:.{0 if value / scale >= 100 else 2}f} {name}"


def markdown(lines: list[Line]) -> str:
    heading = ["Work", "Forge", "Against", "Its figure", "Ratio", "Target", "Result"]
    rows = [heading, *(line.cells() for line in lines)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
