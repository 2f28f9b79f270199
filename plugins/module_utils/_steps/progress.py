"""Live lines about one run."""

from __future__ import annotations

import time
from collections.abc import Callable

from .._agent.summary import LOAD, SETUP, Summary
from .._agent.text import plain
from .._findings.model import errors
from .._findings.wording import in_terms_of
from .._manifests.run import Run
from .._report import text
from .._results.standing import Standing


class Progress:
    """Says when something changes, and otherwise every few seconds at first and every minute later."""

    def __init__(self, run: Run, observe: int, say: Callable[[str], None]) -> None:
        self._say, self._mode = say, run.mode
        self._goal = (
            f"{observe} s to observe" if run.endless else f"{run.settings['duration'] * run.settings['cycles']} s"
        )
        self._began = self._due = time.monotonic()
        self._situation: object = None
        self._announced: set[tuple[str, str]] = set()

    def update(self, standing: Standing, summary: Summary | None) -> None:
        now = time.monotonic()
        stamp = f"[{text.clock(now - self._began)}]"
        loading = summary is not None and standing.stage == LOAD
        measured = summary is not None and any("memory" in gpu.gauges for gpu in summary.gpus)
        situation = (standing.stage, standing.waiting_for.rstrip("0123456789.% "), measured)
        if (loading or not standing.settled) and (situation != self._situation or now >= self._due):
            self._situation, self._due = situation, now + (10 if now - self._began < 600 else 60)
            self._say(plain(f"{stamp} {standing.stage}: {self._detail(standing, summary)}"))
        # A long run goes on after a fault, and a removal takes time. Nobody should wait for either to hear of it.
        for item in in_terms_of(self._mode, errors(standing.findings)):
            if (item["id"], item["subject"]) not in self._announced:
                self._announced.add((item["id"], item["subject"]))
                self._say(f"{stamp} {item['id']}: {item['summary']}")

    def _detail(self, standing: Standing, summary: Summary | None) -> str:
        if summary and standing.stage == LOAD:
            return f"{summary.activity}, {summary.load_seconds:.0f} s of {self._goal}: {text.progress_figures(summary)}"
        return standing.waiting_for if standing.stage == SETUP else f"waiting for {standing.waiting_for}"
