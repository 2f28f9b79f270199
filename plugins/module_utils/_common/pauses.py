"""How long to wait between two looks at the cluster."""

from __future__ import annotations

# The kubelet reads the whole log file for each request, so a long wait asks no more often than this.
LONGEST_PAUSE = 2
_SHARE_OF_THE_WAIT = 1 / 30
_PAUSE_UNDER_LOAD = 1


def pause_after(waited: float, shortest: float) -> float:
    """Return the seconds until the next look. They grow with the wait, so that a short one is not drawn out."""
    return min(max(waited * _SHARE_OF_THE_WAIT, shortest), LONGEST_PAUSE)


def pause_under_load(goal: float, done: float, summary_age: float) -> float:
    """Return the shortest pause that is worthwhile during a load.

    A second is soon enough to see a fault. The pauses shrink towards the load's end, so that it is seen at once.
    `done` of its `goal` seconds were over when the newest summary was sent.
    """
    seconds_left = max(goal - done - summary_age, 0)
    return min(seconds_left / 2, _PAUSE_UNDER_LOAD)
