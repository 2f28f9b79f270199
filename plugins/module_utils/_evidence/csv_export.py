"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import re

from .._protocol.history import COLUMNS, History
from .traces import history_means

HISTORY_HEADER = ",".join(["seconds", "gpu", *COLUMNS, "boot"])

# Where a cell would begin a formula, whichever separator the spreadsheet expects, also in full-width signs.
# A negative reading and a lone dash are not formulas.
_FORMULA = re.compile(r"""([,;\t][\s"\ufeff]*+)(?=[-=+@\uff0d\uff1d\uff0b\uff20])(?!-(?:[\d.]+(?: [CW%])?)?(?:,|$))""")


def without_formulas(row: str) -> str:
    """Put an apostrophe before each cell that would be one. No row of a real nvidia-smi changes."""
    return _FORMULA.sub(r"\1'", f",{row}")[1:]


def history_rows(boot: int, history: History | None) -> list[str]:
    rows: dict[tuple[float, int], dict[str, str]] = {}
    for gpu, column, began, _, mean in history_means(history):
        rows.setdefault((began, gpu), {})[column] = f"{mean:.10g}"
    return [
        ",".join([f"{began:.10g}", str(gpu), *(cells.get(column, "") for column in COLUMNS), str(boot)])
        for (began, gpu), cells in sorted(rows.items())
    ]
