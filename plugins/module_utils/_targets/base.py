"""The interface to where a run happens: a VM, a pod or a host."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from .._common.objects import Object
from .._evidence.recorder import EvidenceRecorder
from .._judge.boots import Boot
from .._model.status import RunStatus


class Target(ABC):
    """One boot of a run, as a RunWatcher follows it. The watcher keeps the time, and the target knows the place."""

    # The errors that mean that the controller cannot reach the place. They say nothing about the run.
    outages: ClassVar[tuple[type[Exception], ...]]
    # What does not answer during one, as a progress line names it.
    server: ClassVar[str]

    def __init__(self, evidence: EvidenceRecorder) -> None:
        self.run = evidence.run
        self.evidence = evidence

    @abstractmethod
    def look(self) -> RunStatus:
        """Add the agent's new records to the evidence, and return how the run stands."""

    @abstractmethod
    def give_up(self, status: RunStatus, outage: Exception, lasted: float) -> RunStatus | None:
        """Return the run's last status if the outage ends the wait, and None if it may still pass."""

    @abstractmethod
    def poll_interval(self, watched: float, summary_age: float) -> float:
        """Return the seconds to wait before the next look, after `watched` seconds of looking.

        `summary_age` is the number of seconds since the newest summary arrived.
        """

    @abstractmethod
    def present_boot(self) -> Boot:
        """Return what is known of this boot."""

    @abstractmethod
    def run_fields(self) -> Object:
        """Return the fields of the result's `run` that depend on the place."""

    def hasten(self, status: RunStatus) -> None:  # noqa: B027
        """Help a start that is waiting, where the controller can."""

    def save_diagnostics(self, status: RunStatus) -> None:  # noqa: B027
        """Save in the run's folder what the place knows besides the agent's records."""
