"""Read the earlier result that gpu_baseline or gpu_retest names."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from .._common.objects import Object
from .._common.quantities import MIB
from .._findings.finding import FindingsError
from .._judge import baseline
from .._model import result
from .._model.result_types import Result
from .._settings.schema import Settings
from .._settings.validation import invalid
from .run_folder import RESULT

LARGEST = 64 * MIB

T = TypeVar("T")


def read(named: str | None, prefix: str = Settings.prefix) -> Object | None:
    """Return the baseline of a run, if one is named."""
    return read_result(named, f"{prefix}baseline", baseline.from_result) if named else None


def read_result(named: str, variable: str, extract: Callable[[Result], T]) -> T:
    """Return what `extract` takes from an earlier result. Its ValueError says why the result is of no use."""
    path = Path(named, RESULT) if Path(named).is_dir() else Path(named)

    def refusal(reason: str) -> FindingsError:
        return FindingsError(invalid(variable, f"{variable} names {path}, which cannot be used: {reason}."))

    try:
        with path.open("rb") as file:
            document = json.loads(file.read(LARGEST))
    except OSError as error:
        raise refusal(str(error.strerror)) from error
    except (ValueError, RecursionError) as error:
        raise refusal(f"it is not JSON of at most {LARGEST // MIB} MiB") from error
    try:
        return extract(result.from_stored(document))
    except ValueError as error:
        raise refusal(str(error)) from error
    except (KeyError, TypeError, AttributeError) as error:
        raise refusal("it is not a result.json of gpuproof") from error


def for_launch(settings: Settings) -> Object | None:
    """Return the baseline of a run that is about to be launched."""
    found = read(settings.baseline, settings.prefix)
    if found:
        refuse_if_unlike(found, settings)
    return found


def refuse_if_unlike(found: Object, settings: Settings) -> None:
    """Refuse a baseline that cannot be compared now, and not after the load."""
    asked = asdict(settings)
    if found["settings"]["tool"] == settings.fallback_tool:  # only the guest knows whether it will be used
        asked["tool"] = settings.fallback_tool
    if refusal := baseline.unlike_settings(found, asked):
        raise FindingsError(*refusal)
