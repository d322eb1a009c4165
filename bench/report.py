"""A benchmark's result, as a table or as JSON."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path


def _machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"


@dataclass
class Figure:
    """One cost, measured on both peers."""

    name: str
    unit: str
    heddle: float
    hadoop: float
    ratio: float = field(init=False)

    def __post_init__(self) -> None:
        self.ratio = self.hadoop / self.heddle


@dataclass
class Report:
    figures: list[Figure]
    conditions: list[str]
    machine: str = field(default_factory=_machine)

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def as_table(self) -> str:
        width = max(len(figure.name) for figure in self.figures)

        def row(name: str, *cells: str) -> str:
            return name.ljust(width) + "".join(cell.rjust(12) for cell in cells)

        rows = [
            row(f.name, f"{f.heddle:.2f} {f.unit}", f"{f.hadoop:.2f} {f.unit}", f"{f.ratio:.1f}x")
            for f in self.figures
        ]
        header = row("", "Heddle", "Hadoop", "Ratio")
        return "\n".join([header, *rows, "", *self.conditions, f"Machine: {self.machine}."])


@dataclass
class Table:
    """Figures of Heddle alone. Each row has the same keys."""

    rows: list[dict[str, str | float]]
    conditions: list[str]
    machine: str = field(default_factory=_machine)

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def as_table(self) -> str:
        names = list(self.rows[0])
        lines = [names, *([str(row[name]) for name in names] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = ["  ".join(map(str.rjust, line, widths)) for line in lines]
        return "\n".join([*table, "", *self.conditions, f"Machine: {self.machine}."])
