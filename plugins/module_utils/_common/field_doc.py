"""The documentation of a result's field, as the second argument of Annotated."""

from __future__ import annotations

from typing import Any, NamedTuple


class Doc(NamedTuple):
    description: str
    sample: Any = None  # none for a field whose own fields have samples
