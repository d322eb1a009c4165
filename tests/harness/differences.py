"""The tables in the docs that list where Heddle's outcome is not Hadoop's."""

import re
from collections.abc import Iterable

from harness import tools

DOCS = tools.REPOSITORY / "docs/compatibility.md"

Difference = tuple[str, str]  # Hadoop's outcome, then Heddle's.


def documented_in(heading: str) -> dict[str, Difference]:
    """A section's rows of the form | `case` | `Hadoop's outcome` | `Heddle's outcome` | why |."""
    section = DOCS.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    row = r"^\| *`([\w.]+)` *\| *`(.*?)` *\| *`(.*?)` *\| *\S.*\|$"
    return {case: (hadoop, heddle) for case, hadoop, heddle in re.findall(row, section, re.M)}


def as_rows(differences: Iterable[tuple[str, Difference]]) -> str:
    return "\n".join(f"| `{case}` | `{pair[0]}` | `{pair[1]}` |" for case, pair in differences)
