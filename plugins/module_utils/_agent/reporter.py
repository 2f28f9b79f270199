"""The agent's one way out: records to the sink, text to the guest's journal, the summary to disk."""

from __future__ import annotations

import contextlib
import json
import os
import re
import secrets
import sys
import threading
import time
from collections import deque
from dataclasses import asdict, replace
from typing import Any

from .._protocol import records, stored
from .._protocol.agent_config import AgentConfig
from .._protocol.history import History
from .._protocol.sanitize import plain
from .._protocol.summary import LOAD, MOST_MESSAGES, REVISION, AgentStage, Summary
from . import machine
from .metrics.live import Live

# The console log is slow and rotates, so each source of log lines gets a burst and then a trickle.
BURST_LINES = 200
LINES_PER_SECOND = 0.5
REMEMBERED_STARTS = 50
# Of nvidia-smi -q, which prints about 12 kB for each GPU.
LONGEST_REPORT = 400_000


class Reporter:
    """Shared by all threads. Hold `lock` while changing `summary`."""

    def __init__(self, config: AgentConfig) -> None:
        self.lock = threading.RLock()
        self.news = threading.Event()  # set when the summary should go out early
        self.live = Live()
        self.driver_lines: deque[str] = deque()  # the driver's newest in the kernel log
        self._whole_report = ""
        self._failed_report = ""
        self._faults_at_last_diagnostics = 0
        self._config = config
        self._state_file = config.path(config.state_dir) / f"{config.run_id}.json"
        self._saves = True
        self._start_id = secrets.token_hex(3)
        self._sequence = 0
        self._allowances: dict[str, tuple[float, float]] = {}
        self.summary, self.history = self._restore()
        self.summary.revision = REVISION
        self.summary.load_only = config.load_only
        self.summary.kernel = os.uname().release
        self.summary.start_ids = [*self.summary.start_ids, self._start_id][-REMEMBERED_STARTS:]
        self._origin = time.monotonic() - self.summary.elapsed

    def now(self) -> float:
        """Return the seconds that the agent has run, over all its starts."""
        return round(time.monotonic() - self._origin, 2)

    def enter(self, stage: AgentStage, activity: str) -> None:
        with self.lock:
            self.summary.elapsed = self.now()
            self.summary.stage = stage
            self.summary.activity = activity
            self.say("agent", activity)
            self.publish(with_history=self.summary.final)

    def milestone(self, name: str) -> None:
        with self.lock:
            self.summary.milestones.setdefault(name, self.now())

    def fault(self, kind: str, evidence: list[str], detail: str = "", subject: str = "") -> None:
        lines = [plain(line) for line in evidence if line.strip()]
        with self.lock:
            if self.summary.final:
                return
            self.summary.elapsed = self.now()
            self.live.take_fault(kind, detail, subject)
            if self.summary.add_fault(kind, lines, detail, subject).count == 1:
                self.say("fault", f"{kind}: {' | '.join(lines)}")
                self.news.set()

    def complaint(self, line: str, is_the_kernels: bool) -> None:
        """Keep another program's complaint for the controller to judge, unless one like it is there already."""
        text = plain(line)
        with self.lock:
            under_load = is_the_kernels and self.summary.stage == LOAD
            kept = self.summary.load_messages if under_load else self.summary.setup_messages
            if (
                self.summary.final
                or len(kept) >= MOST_MESSAGES
                or _without_numbers(text) in map(_without_numbers, kept)
            ):
                return
            kept.append(text)
            if under_load:
                self.news.set()

    def keep_report(self, text: str, is_whole: bool) -> None:
        """Keep what nvidia-smi -q has printed, for the vendor. A lost GPU does not replace the last whole report."""
        with self.lock:
            if is_whole:
                self._whole_report = text[:LONGEST_REPORT]
            self._failed_report = "" if is_whole else text[:LONGEST_REPORT]
            if len(self.summary.faults) > self._faults_at_last_diagnostics:
                self._send_diagnostics()

    def say(self, source: str, text: str) -> None:
        """Log a line of our own: to the controller, and by stderr to the guest's journal."""
        if self.forward(source, text):
            with contextlib.suppress(OSError):
                print(f"{source}: {plain(text)}", file=sys.stderr, flush=True)

    def forward(self, source: str, text: str) -> bool:
        """Send a log line to the controller, unless its source is flooding."""
        with self.lock:
            now = self.now()
            left, then = self._allowances.get(source, (BURST_LINES, now))
            left = min(BURST_LINES, left + (now - then) * LINES_PER_SECOND)
            allowed = left >= 1
            self._allowances[source] = (left - allowed, now)
            if allowed:
                self.record("log", {"source": source, "text": plain(text)})
            elif not self.summary.final:
                self.summary.dropped_log_lines += 1
            return allowed

    def publish(self, with_history: bool = False) -> None:
        with self.lock:
            # A final summary never changes, so that its repeats can mend each other.
            if not self.summary.final:
                self.summary.elapsed = self.now()
            document = asdict(self.summary)
            with contextlib.suppress(OSError):  # a full disk must not silence the console too
                self._save({"summary": document, "history": vars(self.history)})
            # The history goes first, so that it has arrived when a final summary ends the collection.
            if with_history:
                self._send_diagnostics()
                for part in records.pack(vars(self.history)):
                    self.record("history", part)
            for part in records.pack(document):
                self.record("summary", part)

    def stop_saving(self) -> None:
        """Write no more state to the disk, which is being sealed."""
        with self.lock:
            self._saves = False

    def record(self, kind: str, payload: dict[str, Any]) -> None:
        with self.lock:
            self._sequence += 1
            line = records.encode(records.Record(self._config.run_id, self._start_id, self._sequence, kind, payload))
            try:
                self._write(line + "\n")
            except OSError as error:
                print(f"agent: cannot write a record: {error}", file=sys.stderr, flush=True)

    def _send_diagnostics(self) -> None:
        """They go out for every run, because only the controller knows which readings are a fault."""
        self._faults_at_last_diagnostics = len(self.summary.faults)
        document = {"report": self._whole_report + self._failed_report, "kernel": "\n".join(self.driver_lines.copy())}
        if any(document.values()):
            for part in records.pack(document):
                self.record("diagnostics", part)

    def _write(self, line: str) -> None:
        sinks = [self._config.path(sink) for sink in self._config.sinks]
        if not sinks:
            print(line, end="", flush=True)
            return
        # Opened anew each time: a getty that starts on the port hangs up earlier descriptors.
        sink = next((path for path in sinks if path.exists()), sinks[-1])
        with open(os.open(sink, os.O_WRONLY | os.O_APPEND | os.O_NOCTTY), "w", encoding="ascii") as port:
            port.write(line)

    def _save(self, document: dict[str, Any]) -> None:
        if not self._saves:
            return
        self._state_file.parent.mkdir(parents=True, exist_ok=True)
        draft = self._state_file.with_suffix(".new")
        with draft.open("w", encoding="ascii") as file:
            file.write(json.dumps(document))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._state_file)

    def _restore(self) -> tuple[Summary, History]:
        boot = machine.boot_number(self._config)
        try:
            state = json.loads(self._state_file.read_text(encoding="ascii"))
            summary = Summary.from_dict(state["summary"])
            history = stored.from_dict(History, state["history"])
        except (OSError, ValueError):
            # Lost state is not hidden: the controller sees a start that this summary does not list.
            return Summary(boot=boot), History()
        if summary.boot != boot:  # a planned restart: the load begins anew, and the set-up stays done
            return Summary(boot=boot, setup_steps=summary.setup_steps), History()
        if self._config.load_only and not summary.is_rebooting:
            return _after_an_interruption(summary), History()
        return summary, history


def _after_an_interruption(earlier: Summary) -> Summary:
    """Return a new summary, since the VM may have other GPUs now. Earlier faults get the UUIDs of their cards."""
    cards = sorted(gpu.uuid for gpu in earlier.gpus)
    kept = list(earlier.earlier_faults)
    for fault in earlier.faults:
        if not any((other.kind, other.detail, other.subjects) == (fault.kind, fault.detail, cards) for other in kept):
            kept.append(replace(fault, subjects=cards))
    return Summary(
        setup_steps=earlier.setup_steps, interruptions=earlier.interruptions + 1, earlier_faults=kept[-MOST_MESSAGES:]
    )


def _without_numbers(line: str) -> str:
    """Return a line without its numbers, in which the repeats of a message differ."""
    return re.sub(r"(?:0x)?[0-9a-f]*\d[0-9a-f]*", "", line)
