"""The files that a run leaves behind."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .._agent.history import COLUMNS, History
from .._agent.summary import Summary
from .._agent.text import plain
from .._data import Object
from .._findings.model import Stop, finding
from .._manifests.run import Run
from .._results.transcript import distinct_records

RESULT = "result.json"
# Facts hold the newest lines only; the folder has them all.
CSV_ROWS_IN_FACTS = 1000
JOURNAL_LINES_IN_FACTS = 500


class RunFolder:
    def __init__(self, results_dir: str, run: Run) -> None:
        self.path = Path(results_dir).absolute() / f"{run.name}-{run.id}"
        self._run = run

    def console_lines(self, boot: int = 1) -> Iterator[str]:
        """All that this and earlier collections have saved."""
        if self._console(boot).exists():
            with self._console(boot).open(encoding="utf-8", errors="replace", newline="\n") as file:
                yield from (line.removesuffix("\n") for line in file)

    def add_console_lines(self, lines: Iterable[str], boot: int = 1) -> None:
        """Saved as they come, so that a killed playbook or a rotated log loses nothing."""
        with _writing(self._console(boot)), self._console(boot).open("a", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)

    def export(self, csv_header: str) -> Object:
        """Write nvidia-smi.csv and journal.log from the console log, and return their ends as facts."""
        rows: deque[str] = deque(maxlen=CSV_ROWS_IN_FACTS)
        lines: deque[str] = deque(maxlen=JOURNAL_LINES_IN_FACTS)
        console = (line for boot in range(1, self._run.settings["restarts"] + 2) for line in self.console_lines(boot))
        header = plain(csv_header, 2000) + "\n" if csv_header else ""
        with replacing(self.path / "nvidia-smi.csv") as csv, replacing(self.path / "journal.log") as journal:
            csv.write(header)
            for logged, record in distinct_records(console, self._run.id, ("sample", "log")):
                payload = record.payload
                if record.kind == "sample":
                    rows.append(plain(str(payload.get("row")), 500) + "\n")
                    csv.write(rows[-1])
                else:
                    lines.append(plain(f"{logged} {payload.get('source')}: {payload.get('text')}", 400))
                    journal.write(lines[-1] + "\n")
        return {"nvidia_smi_csv": header + "".join(rows), "journal": list(lines)}

    def save_timeline(self, boots: list[tuple[Summary, History | None]]) -> None:
        """`boots` has the newest summary and history of each boot, in order."""
        history = boots[-1][1]
        if not history:
            return
        gpus = sorted({int(key.split()[0]) for key in history.series})
        with replacing(self.path / "history.csv") as file:
            print("seconds", "gpu", *COLUMNS, sep=",", file=file)
            for point in range(max(map(len, history.series.values()), default=0)):
                for gpu in gpus:
                    found = [history.series.get(f"{gpu} {column}", [])[point : point + 1] for column in COLUMNS]
                    cells = [f"{cell[0][1]:g}" if cell and cell[0][0] else "" for cell in found]
                    if any(cells):
                        print(f"{point * history.span:g}", gpu, *cells, sep=",", file=file)

    def save_text(self, name: str, text: str) -> None:
        with replacing(self.path / name) as file:
            file.write(text)

    def _console(self, boot: int) -> Path:
        return self.path / ("console.log" if boot == 1 else f"console-boot-{boot}.log")


def save_result(folder: Path, document: Object) -> None:
    write_json(folder / RESULT, document)


def write_json(path: Path, data: Any) -> None:
    with replacing(path) as file:
        json.dump(data, file, indent=2)
        file.write("\n")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a file so that a reader sees the old one or the new one, and never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with _writing(path):
        try:
            with draft.open("w", encoding="utf-8", errors="replace") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise Stop(finding("results-unwritable", str(path), f"{path} cannot be written.", [str(error)])) from error
