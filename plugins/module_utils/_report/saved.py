"""Read back what an earlier play has saved."""

from __future__ import annotations

import json
from pathlib import Path

from .._data import Object


def read_json(path: Path) -> Object:
    """A file that is missing or damaged says nothing."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
