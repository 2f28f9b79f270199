"""The files that a run leaves behind."""

from __future__ import annotations

import glob
import json
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from .._common.objects import Object
from .._findings.finding import Finding, printed
from .._model import timeline
from .._model.run import Run
from .._model.timeline import Timeline
from .._protocol.history import History
from .._protocol.records import Record
from .._protocol.sanitize import plain
from .._protocol.summary import Summary
from . import csv_export, traces
from .files import read_json, replacing, write_json, write_text, writing
from .transcript import distinct_records

RESULT = "result.json"
INCIDENTS = "incidents.json"
PAGE = "report.html"
JUNIT = "junit.xml"
SUMMARY = "summary.md"
REPORTS = (PAGE, JUNIT, SUMMARY)
SAMPLES = "nvidia-smi.csv"
JOURNAL = "journal.log"
TIMELINE = "timeline.json"
HISTORY = "history.csv"
# An analysis passes over these two, so their names are not those that a user would give to files of their own.
SMI_REPORT = "run-nvidia-smi-q.txt"
KERNEL_LOG = "run-kernel.log"
SURROUNDINGS = "surroundings.json"
VENDOR_ARCHIVE = "for-the-vendor.zip"
# A node's name can be longer than a file's.
_NODE_LETTERS = 100
# Facts hold the newest lines only; the folder has them all.
CSV_ROWS_IN_FACTS = 1000
JOURNAL_LINES_IN_FACTS = 500


class RunFolder:
    def __init__(self, results_dir: str, run: Run) -> None:
        self._stem = Path(results_dir).absolute() / f"{run.name}-{run.id}"
        self._run = run
        self._path: Path | None = None
        if node := run.settings["node"]:
            self.name_after(node)

    @property
    def path(self) -> Path:
        """The folder. Until the run's node is known here, another playbook may have made it under that node's name."""
        return self._path or next(self._stem.parent.glob(f"{glob.escape(self._stem.name)}*"), self._stem)

    def name_after(self, node: str) -> None:
        """End the folder's name with its node's. A folder that exists keeps its name, which others may have printed."""
        if self._path is None:
            named = self._stem.with_name(f"{self._stem.name}-{node[:_NODE_LETTERS]}")
            # A pinned run's folder has one of two names, which spares a large fleet the search.
            existing = self._stem if self._run.settings["node"] else self.path
            self._path = existing if existing.exists() else named

    def console_lines(self, boot: int = 1) -> Iterator[str]:
        """Return all the lines that this and earlier collections have saved."""
        if self._console(boot).exists():
            with self._console(boot).open(encoding="utf-8", errors="replace", newline="\n") as file:
                yield from (line.removesuffix("\n") for line in file)

    def add_console_lines(self, lines: Iterable[str], boot: int = 1) -> None:
        """Save lines as they come, so that a killed playbook or a rotated log loses nothing."""
        with writing(self._console(boot)), self._console(boot).open("a", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)

    def incidents(self, boot: int) -> list[Finding]:
        """Return the findings about that boot that earlier looks have saved."""
        return [Finding.from_dict(item) for item in read_json(self.path / INCIDENTS).get(str(boot), [])]

    def save_incidents(self, boot: int, findings: list[Finding]) -> None:
        write_json(self.path / INCIDENTS, read_json(self.path / INCIDENTS) | {str(boot): printed(findings)})

    def surroundings(self, boot: int) -> Object:
        """Return what an earlier look has saved of that boot's host addresses and versions."""
        return dict(read_json(self.path / SURROUNDINGS).get(str(boot), {}))

    def save_surroundings(self, boot: int, found: Object) -> None:
        write_json(self.path / SURROUNDINGS, read_json(self.path / SURROUNDINGS) | {str(boot): found})

    def save_diagnostics(self, diagnostics: dict[str, str]) -> None:
        """Write what the agent has sent of nvidia-smi -q and of the kernel log."""
        for key, name in (("report", SMI_REPORT), ("kernel", KERNEL_LOG)):
            if key in diagnostics:
                lines = diagnostics[key].splitlines()
                # plain() would take away the indentation, by which the report has sections.
                self.save_text(name, "".join(f"{' ' * _indent(line)}{plain(line, 2000)}\n" for line in lines))

    def export(self, boots: list[tuple[Summary, History | None]]) -> Object:
        """Write the CSV files, the journal and the timeline in one pass over the log, and return the facts.

        `boots` has the newest summary and history of each boot, in order.
        """
        rows: deque[str] = deque(maxlen=CSV_ROWS_IN_FACTS)
        lines: deque[str] = deque(maxlen=JOURNAL_LINES_IN_FACTS)
        header = csv_export.without_formulas(plain(boots[0][0].csv_header, 2000))
        if header:
            header += "\n"

        def written(boot: int, csv: TextIO, journal: TextIO) -> Iterator[Record]:
            for logged, record in distinct_records(self.console_lines(boot), self._run.id, ("sample", "log")):
                payload = record.payload
                if record.kind == "sample":
                    rows.append(csv_export.without_formulas(plain(str(payload.get("row")), 500)) + "\n")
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
        if means := [
            row for boot, (_, history) in enumerate(boots, 1) for row in csv_export.history_rows(boot, history)
        ]:
            self.save_text(HISTORY, "".join(f"{row}\n" for row in [csv_export.HISTORY_HEADER, *means]))
        return {"nvidia_smi_csv": header + "".join(rows), "journal": list(lines)}

    def save_text(self, name: str, text: str) -> None:
        write_text(self.path / name, text)

    def _console(self, boot: int) -> Path:
        return self.path / ("console.log" if boot == 1 else f"console-boot-{boot}.log")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def save_timelines(folder: Path, timelines: list[Timeline]) -> None:
    write_text(folder / TIMELINE, json.dumps(timelines, separators=(",", ":")) + "\n")


def fleet_folder(results_dir: str, fleet_id: str) -> Path:
    return Path(results_dir, f"fleet-{fleet_id}").absolute()


def load_folder(results_dir: str, load_name: str) -> Path:
    return Path(results_dir, f"load-{load_name}").absolute()


def folder_of(run: Run, results_dir: str) -> RunFolder:
    if run.load_name:
        return RunFolder(str(load_folder(results_dir, run.load_name)), run)
    return RunFolder(str(fleet_folder(results_dir, run.fleet_id)) if run.fleet_id else results_dir, run)
