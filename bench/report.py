"""A benchmark's result, as a table or as JSON."""

import json
import os
import re
import statistics
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness import Peer


def _machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


_MACHINE = _machine()  # Before any benchmark has pinned this process.


@dataclass
class Figure:
    """One cost, measured on both peers. If its unit ends in "/s", it is a rate."""

    name: str
    unit: str
    heddle: float
    hadoop: float
    # For each peer, the range over the rounds as a part of the median.
    spreads: list[float] = field(default_factory=list)
    ratio: float = field(init=False)

    def __post_init__(self) -> None:
        self.ratio = (self.hadoop / self.heddle) ** (-1 if self.unit.endswith("/s") else 1)


Measures = dict[tuple[str, str], float]  # By name and unit.


def side_by_side(measure: Callable[[Peer], Measures], rounds: int) -> list[Figure]:
    """Medians. The peers take turns, so that a slow spell of the machine falls on both."""
    samples: dict[Peer, list[Measures]] = {Peer.HEDDLE: [], Peer.HADOOP: []}
    for number in range(rounds):
        for peer, own in samples.items():
            print(f"Measuring {peer}, round {number + 1} of {rounds}...", file=sys.stderr)
            own.append(measure(peer))
    figures = []
    for key in samples[Peer.HEDDLE][0]:
        both = [[each[key] for each in own] for own in samples.values()]
        heddle, hadoop = map(statistics.median, both)
        spreads = [round((max(own) - min(own)) / statistics.median(own), 2) for own in both]
        figures.append(Figure(*key, heddle, hadoop, spreads if rounds > 1 else []))
    return figures


@dataclass
class Report:
    figures: list[Figure]
    conditions: list[str]
    machine: str = _MACHINE

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    def as_table(self) -> str:
        width = max(len(figure.name) for figure in self.figures)

        def row(name: str, *cells: str) -> str:
            return name.ljust(width) + "".join(cell.rjust(14) for cell in cells).rstrip()

        def cells(figure: Figure) -> list[str]:
            amounts = [f"{each:.2f} {figure.unit}" for each in (figure.heddle, figure.hadoop)]
            spreads = ", ".join(f"{spread:.0%}" for spread in figure.spreads)
            return [*amounts, f"{figure.ratio:.1f}x", spreads]

        rows = [row(figure.name, *cells(figure)) for figure in self.figures]
        has_spreads = any(figure.spreads for figure in self.figures)
        header = row("", "Heddle", "Hadoop", "Ratio", "Spreads" if has_spreads else "")
        return "\n".join([header, *rows, "", *self.conditions, f"Machine: {self.machine}."])


@dataclass
class Table:
    """Figures of Heddle alone. Each row has the same keys."""

    rows: list[dict[str, str | float]]
    conditions: list[str]
    summary: dict[str, float] = field(default_factory=dict)  # At the top level of its JSON.
    machine: str = _MACHINE

    def as_json(self) -> str:
        return json.dumps(
            self.summary
            | {"rows": self.rows, "conditions": self.conditions, "machine": self.machine}
        )

    def as_table(self) -> str:
        names = list(self.rows[0])
        lines = [names, *([str(row[name]) for name in names] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = ["  ".join(map(str.rjust, line, widths)) for line in lines]
        return "\n".join([*table, "", *self.conditions, f"Machine: {self.machine}."])
