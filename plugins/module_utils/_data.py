"""Helpers for Kubernetes objects as plain data."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from ._agent.text import without_credentials

Object = dict[str, Any]


def dig(data: Any, *path: str, default: Any = None) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return default if data is None else data


def scrubbed(data: Any) -> Any:
    """A copy that is fit to show or save: without bookkeeping, and without the credentials that a URL can hold."""
    if isinstance(data, dict):
        return {key: scrubbed(value) for key, value in data.items() if key != "managedFields"}
    if isinstance(data, list):
        return [scrubbed(value) for value in data]
    return without_credentials(data) if isinstance(data, str) else data


def merge_patch(target: Any, patch: Any) -> Any:
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def name_of(item: Object) -> str:
    return str(item["metadata"]["name"])


def labels_of(item: Object | None) -> dict[str, str]:
    return dict(dig(item, "metadata", "labels", default={}))


def is_owned_by(item: Object, uid: str) -> bool:
    return any(owner["uid"] == uid for owner in dig(item, "metadata", "ownerReferences", default=[]))


def owned_by(owner: Object, item: Object) -> Object:
    """A copy of the item that goes when the owner does."""
    reference = {key: owner[key] for key in ("apiVersion", "kind")} | {k: owner["metadata"][k] for k in ("name", "uid")}
    return {**item, "metadata": {**item["metadata"], "ownerReferences": [reference]}}


def condition(item: Object | None, kind: str, status: str | None = None) -> Object:
    """The object's condition of that type (and status), or an empty one."""
    conditions = dig(item, "status", "conditions", default=[])
    return next((c for c in conditions if c.get("type") == kind and status in (None, c.get("status"))), {})


def explanation(state: Object) -> str:
    """A condition's, event's or container state's reason and message as one line."""
    return ": ".join(str(state[key]) for key in ("reason", "message") if state.get(key))


def container_statuses(pod: Object | None) -> list[Object]:
    return [s for key in ("initContainerStatuses", "containerStatuses") for s in dig(pod, "status", key, default=[])]


def timestamp(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def iso_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"
