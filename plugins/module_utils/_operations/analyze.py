"""Find and read the user's log files."""

from __future__ import annotations

import os
import time
from pathlib import Path, PurePosixPath

from .._common.objects import iso_time
from .._evidence import run_folder
from .._findings.finding import FindingsError
from .._log_analysis import interleaved, lines, readers, unread, verdict
from .._log_analysis.files import SavedFile, TooMuch, Walk
from .._log_analysis.reading import Readings, Source, Unusable
from .._log_analysis.run_folders import RunFolders
from .._log_analysis.unread import UnreadFile
from .._model.result_types import Result
from .._model.run import new_id
from .._report import saving
from .._settings import needs
from .._settings.schema import Settings


def analyze(settings: Settings, check_mode: bool = False) -> Result:
    if refusals := needs.of_an_analysis(settings):
        raise FindingsError(*refusals)
    readings = _Logs(settings).read()
    document = verdict.conclude(readings, [], settings.thresholds)
    if not check_mode:
        path = Path(settings.results_dir).absolute() / f"analysis-{new_id()}"
        document["run"] |= {"folder": str(path), "started": iso_time(time.time())}
        try:
            run_folder.save_timelines(path, verdict.timelines(readings))
            saving.save_result(path, document)
        except FindingsError as stop:  # what the logs show is still worth telling
            return verdict.conclude(readings, stop.findings, settings.thresholds)
    return document


class _Logs:
    """Reads all that gpu_logs names, one file at a time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        places = [Path(os.path.abspath(path)) for path in settings.logs]
        # Names begin where the paths differ, so that node1/gpu-burn.log and node2/gpu-burn.log stay two.
        top = os.path.commonpath([place.parent for place in places])
        self._named = {PurePosixPath(place.relative_to(top)): place for place in places}
        self._run_folders = RunFolders()
        self._readings: Readings = []
        self._unread: list[UnreadFile] = []

    def read(self) -> Readings:
        for path in [path for path in self._named if self._survey(path)]:
            for file in Walk().files(self._named[path], path):
                if self._is_wanted(file):
                    self._read_file(file)
        loads = [source for source, reading in self._readings if reading.is_of_a_load]
        unexplained = [file for file in self._unread if not self._run_folders.explains(file.source.path)]
        own_results = self._run_folders.readings(self._readings)
        readings = self._readings + own_results + unread.judged(unexplained, loads, set(self._named))
        if not readings and not self._unread:
            problem = Unusable("it holds only gpuproof's own reports, or programs", "Name the logs themselves.")
            return [(source, problem.evidence(source)) for source in map(Source, self._named)]
        return readings

    def _survey(self, path: PurePosixPath) -> bool:
        """Whether the path is within the limits. Unpacking is far quicker than judging, so this is done first."""
        files = 0
        try:
            for file in Walk().files(self._named[path], path):
                self._run_folders.notice(file)
                files += 1
        except TooMuch as error:
            self._unread.append(UnreadFile(Source(path), Unusable(*error.args)))
            return False
        if not files:
            self._unread.append(UnreadFile(Source(path), Unusable("it holds no files", "Correct gpu_logs.")))
        return True

    def _is_wanted(self, file: SavedFile) -> bool:
        if self._run_folders.is_derived(file.path):
            return False
        return file.path in self._named or not unread.is_never_a_log(file.path)

    def _read_file(self, file: SavedFile) -> None:
        if file.problem:
            self._unread.append(UnreadFile(Source(file.path), file.problem))
        elif file.content.startswith(b"\x7fELF"):
            self._unread.append(UnreadFile(Source(file.path), form="program"))
        elif lines.is_binary(file.content):
            self._unread.append(UnreadFile(Source(file.path), form="binary"))
        else:
            try:
                self._read_text(file.path, lines.decode(file.content))
            except MemoryError:
                problem = Unusable("there is not enough memory to read it", "Cut it down to the time of the test.")
                self._unread.append(UnreadFile(Source(file.path), problem))

    def _read_text(self, path: PurePosixPath, text: str) -> None:
        parts = interleaved.by_label(text)
        found: Readings = []
        unknown = []
        for label, part in parts.items():
            source = Source(path, label if len(parts) > 1 else "")
            own = readers.read(part, source, self._settings)
            found += [(source, reading) for reading in own]
            if not own and (label or len(parts) == 1):  # what precedes the first label is a title
                unknown.append(unread.of_text(source, part))
        self._readings += found
        # Beside a load, a machine that printed something else did not run it. In other files, one may have no news.
        if not found or any(reading.is_of_a_load for _, reading in found):
            self._unread += unknown
        else:
            self._unread += [part for part in unknown if part.failure]
