"""Read the file that gpu_baseline names."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

from .._data import Object
from .._findings.model import Stop
from .._quantity import MIB
from .._report.folder import RESULT
from .._results import baseline
from .._settings.check import invalid
from .._settings.table import Settings

LARGEST = 20 * MIB


def read(named: str | None) -> Object | None:
    if not named:
        return None
    path = Path(named, RESULT) if Path(named).is_dir() else Path(named)
    try:
        with path.open("rb") as file:
            document = json.loads(file.read(LARGEST))
    except OSError as error:
        raise _refusal(path, str(error.strerror)) from error
    except (ValueError, RecursionError) as error:
        raise _refusal(path, f"it is not JSON of at most {LARGEST // MIB} MiB") from error
    try:
        return baseline.distil(document)
    except ValueError as error:
        raise _refusal(path, str(error)) from error
    except (KeyError, TypeError, AttributeError) as error:
        raise _refusal(path, "it is not a result.json of gpuproof") from error


def for_launch(settings: Settings) -> Object | None:
    """Refuse a baseline that cannot be compared now, and not after the load."""
    found = read(settings.baseline)
    if found and (refusal := baseline.unlike_settings(found, asdict(settings))):
        raise Stop(*refusal)
    return found


def _refusal(path: Path, reason: str) -> Stop:
    return Stop(invalid("gpu_baseline", f"gpu_baseline names {path}, which cannot be used: {reason}."))
