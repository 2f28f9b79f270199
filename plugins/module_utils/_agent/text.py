"""Turn other programs' output into text that is safe to print."""

from __future__ import annotations

import re

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def plain(text: str, limit: int = 300) -> str:
    """Return one line without terminal escapes, of at most `limit` characters."""
    line = _CONTROLS.sub(" ", _ESCAPES.sub("", text[: limit * 4])).strip()
    return line if len(line) <= limit else line[: limit - 3] + "..."
