"""The files that a run leaves behind."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from .._agent.history import History
from .._agent.records import Record
from .._agent.summary import Summary
from .._agent.text import plain
from .._data import Object, dig
from .._findings.model import Finding
from .._manifests.run import Run
from .._results.transcript import distinct_records
from . import sheets, timeline, traces
from .files import read_json, replacing, write_json, write_text, writing
from .timeline import Timeline

RESULT = "result.json"
INCIDENTS = "incidents.json"
PAGE, JUNIT, SUMMARY = REPORTS = ("report.html", "junit.xml", "summary.md")
SAMPLES, JOURNAL, TIMELINE = "nvidia-smi.csv", "journal.log", "timeline.json"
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
        with writing(self._console(boot)), self._console(boot).open("a", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)

    def incidents(self, boot: int) -> list[Finding]:
        """Return the findings about that boot that earlier looks have saved."""
        return list(read_json(self.path / INCIDENTS).get(str(boot), []))

    def save_incidents(self, boot: int, findings: list[Finding]) -> None:
        write_json(self.path / INCIDENTS, read_json(self.path / INCIDENTS) | {str(boot): findings})

    def export(self, boots: list[tuple[Summary, History | None]]) -> Object:
        """Write the CSV files, the journal and the timeline in one pass over the log, and return the facts.

        `boots` has the newest summary and history of each boot, in order.
        """
        rows: deque[str] = deque(maxlen=CSV_ROWS_IN_FACTS)
        lines: deque[str] = deque(maxlen=JOURNAL_LINES_IN_FACTS)
        header = sheets.without_formulas(plain(boots[0][0].csv_header, 2000))
        header += "\n" * bool(header)

        def written(boot: int, csv: TextIO, journal: TextIO) -> Iterator[Record]:
            for logged, record in distinct_records(self.console_lines(boot), self._run.id, ("sample", "log")):
                payload = record.payload
                if record.kind == "sample":
                    rows.append(sheets.without_formulas(plain(str(payload.get("row")), 500)) + "\n")
                    csv.write(rows[-1])
                else:
                    lines.append(plain(f"{logged} {payload.get('source')}: {payload.get('text')}", 400))
                    journal.write(lines[-1] + "\n")
                yield record
            if dropped := boots[boot - 1][0].dropped_log_lines:
                lines.append(plain(f"gpuproof: {dropped} more lines came too fast, and are not in this log", 400))
                journal.write(lines[-1] + "\n")

        with replacing(self.path / SAMPLES) as csv, replacing(self.path / JOURNAL) as journal:
            csv.write(header)
            found = [traces.of_boot(boot, *said, written(boot, csv, journal)) for boot, said in enumerate(boots, 1)]
        if any(summary.gpus for summary, _ in boots):
            save_timelines(self.path, [timeline.joined(found)])
        if means := [row for boot, (_, history) in enumerate(boots, 1) for row in sheets.history_rows(boot, history)]:
            self.save_text("history.csv", "".join(f"{row}\n" for row in [sheets.HISTORY_HEADER, *means]))
        return {"nvidia_smi_csv": header + "".join(rows), "journal": list(lines)}

    def save_text(self, name: str, text: str) -> None:
        write_text(self.path / name, text)

    def _console(self, boot: int) -> Path:
        return self.path / ("console.log" if boot == 1 else f"console-boot-{boot}.log")


def save_result(folder: Path, document: Object) -> None:
    """Write a folder's result.json and the reports that follow from it."""
    with _never_stale(folder):
        write_json(folder / RESULT, document)
        samples = map(sheets.without_formulas, (document.get("nvidia_smi_csv") or "").splitlines())
        for name, lines in ((SAMPLES, samples), (JOURNAL, document.get("journal") or [])):
            # A run's own export has more than the document does.
            if not _has_content(folder / name):
                write_text(folder / name, "".join(plain(line, 20_000) + "\n" for line in lines))
        _save_reports(folder, document, evidence=folder)


def save_latest(results_dir: str | Path, document: Object) -> None:
    """Write the latest result and its reports at the top of the results folder, where CI expects them."""
    top, folder = Path(results_dir), dig(document, "run", "folder")
    with _never_stale(top):
        write_json(top / RESULT, document)
        _save_reports(top, document, evidence=Path(folder) if folder else None)


def save_timelines(folder: Path, timelines: list[Timeline]) -> None:
    write_text(folder / TIMELINE, json.dumps(timelines, separators=(",", ":")) + "\n")


def _save_reports(here: Path, document: Object, evidence: Path | None) -> None:
    # Imported late: a module is compiled anew for each task, and a launch seldom writes a report.
    from . import junit, markdown, page
    from .content import Content

    def link(path: str | Path) -> str:
        return quote(os.fsencode(os.path.relpath(path, here)))

    content = Content(document, lambda folder: link(Path(folder, PAGE)))
    write_text(here / JUNIT, junit.render(content))
    write_text(here / SUMMARY, markdown.render(content))
    files = {path.name: link(path) for path in _evidence_files(evidence)} if evidence else {RESULT: RESULT}
    write_text(here / PAGE, page.render(content, _timelines(evidence) if evidence else [], files))


@contextmanager
def _never_stale(folder: Path) -> Iterator[None]:
    """An earlier pass must not outlive a result whose reports could not be written."""
    try:
        yield
    except BaseException:
        for name in REPORTS:
            with suppress(OSError):
                (folder / name).unlink()
        raise


def _timelines(folder: Path) -> list[Timeline]:
    try:
        return list(json.loads((folder / TIMELINE).read_bytes()))
    except (OSError, ValueError):
        return []


def _evidence_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.name not in (PAGE, TIMELINE) and _has_content(path))


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
