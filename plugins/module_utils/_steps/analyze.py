"""Find and read the user's log files."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

from .._analysis import lines, verdict
from .._analysis.reading import Reading, Unusable
from .._data import Object
from .._findings.model import Finding, Stop, finding
from .._quantity import MIB
from .._settings.check import invalid
from .._settings.table import Settings

LARGEST_FILE = 100 * MIB
MOST_FILES = 500
# In a run's folder these only repeat its console log.
_DERIVED = ("result.json", "objects.json", "journal.log", "nvidia-smi.csv", "history.csv")


def analyze(settings: Settings) -> Object:
    if not settings.logs:
        raise Stop(invalid("gpu_logs", "gpu_logs must name a file, a folder, or a list of them."))
    readings: list[tuple[str, Reading]] = []
    problems: list[Finding] = []
    for named in map(Path, settings.logs):
        try:
            files = _files(named)
        except Unusable as error:
            files = []
            problems.append(_unusable(named.name, error))
        for file in files:
            name = file.name if file == named else str(file.relative_to(named.parent))
            try:
                found = _read(file, settings)
            except Unusable as error:
                problems.append(_unusable(name, error))
                continue
            readings += [(name, reading) for reading in found]
            if not found:
                summary = f"{name} is not the output of any tool that gpuproof knows."
                problems.append(finding("log-unusable", name, summary, [str(file)], warning=file != named))
    return verdict.conclude(readings, problems)


def _files(named: Path) -> list[Path]:
    if not named.is_dir():
        return [named]
    files = list(islice((path for path in named.rglob("[!.]*") if path.is_file()), MOST_FILES + 1))
    if not 0 < len(files) <= MOST_FILES:
        raise Unusable(f"it holds {f'over {MOST_FILES}' if files else 'no'} files", "Name the files of one test.")
    return sorted(file for file in files if not (file.name in _DERIVED and file.with_name("objects.json").exists()))


def _read(file: Path, settings: Settings) -> list[Reading]:
    try:
        with file.open("rb") as stream:
            content = stream.read(LARGEST_FILE + 1) if file.stat().st_size <= LARGEST_FILE else None
    except OSError as error:
        raise Unusable(f"{file}: {error.strerror}", "Correct gpu_logs.") from error
    if content is None or len(content) > LARGEST_FILE:
        raise Unusable(f"it is larger than {LARGEST_FILE // MIB} MiB", "Cut it down to the time of the test.")
    if content.startswith((b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"LPKSHHRH")):
        raise Unusable("it is an archive, a workbook or a binary journal", "Unpack it, or save it as text.")
    if not content.strip():
        raise Unusable("it is empty", "Record it again, or leave it out.")
    return verdict.read(lines.decode(content), settings)


def _unusable(name: str, error: Unusable) -> Finding:
    cause, fix = error.args
    return finding("log-unusable", name, f"{name} cannot be used: {cause}.", [cause], fix)
