"""Whether the cluster already runs Node Feature Discovery, which the GPU Operator's chart would install again."""

from __future__ import annotations

from collections.abc import Iterable

from .._data import Object, dig, labels_of

_WORKER = "nfd-worker"
_LABEL_PREFIX = "feature.node.kubernetes.io/"


def is_running(daemon_sets: list[Object] | None, nodes: Iterable[Object]) -> bool:
    """Look for its worker or, where the DaemonSets may not be listed (None), for its labels on the nodes.

    The labels come second because they can outlive it, and the Operator finds no new GPU node without a worker.
    """
    if daemon_sets is None:
        return any(label.startswith(_LABEL_PREFIX) for node in nodes for label in labels_of(node))
    return any(map(_is_worker, daemon_sets))


def _is_worker(daemon_set: Object) -> bool:
    """Its name is the installer's choice, so go by the program that it runs."""
    if dig(daemon_set, "metadata", "deletionTimestamp"):
        return False
    containers = dig(daemon_set, "spec", "template", "spec", "containers", default=[])
    return any(word.rpartition("/")[2] == _WORKER for container in containers for word in container.get("command", []))
