"""Small helpers for Kubernetes objects."""

import datetime
import time


def now():
    return f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}"


def merged(base, override):
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return {**base, **{key: merged(base.get(key), value) for key, value in override.items()}}


def at(data, path, default=None):
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return default if data is None else data


def uid(item):
    return item["metadata"]["uid"]


def key_of(item):
    return item["metadata"]["namespace"], item["metadata"]["name"]


class Stopwatches:
    """Times how long each object has been in a state. A stopwatch starts when it is first read."""

    def __init__(self):
        self._started = {}

    def seconds(self, what, item):
        return time.monotonic() - self._started.setdefault((what, uid(item)), time.monotonic())

    def is_first(self, what, item):
        first = (what, uid(item)) not in self._started
        self.seconds(what, item)
        return first


def child_of(owner, kind, name, **metadata):
    reference = {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": uid(owner),
        "controller": True,
    }
    metadata = {"name": name, "namespace": owner["metadata"]["namespace"], "ownerReferences": [reference], **metadata}
    return {"kind": kind, "metadata": metadata}


def owned(items, owner):
    return [item for item in items if uid(owner) in [ref["uid"] for ref in at(item, "metadata.ownerReferences", [])]]


def going(item):
    return "deletionTimestamp" in item["metadata"]


def state(kind, status, reason="", message=""):
    return {"type": kind, "status": str(status), "reason": reason, "message": message}


def condition(item, kind):
    return next((found for found in at(item, "status.conditions", []) if found["type"] == kind), {})


def with_conditions(item, **changes):
    """The item's conditions, with those of these types replaced. None removes one."""
    present = {found["type"]: found for found in at(item, "status.conditions", [])}
    for kind, new in changes.items():
        if not (new and new.items() <= present.get(kind, {}).items()):
            present[kind] = new
    return list(filter(None, present.values()))


def warn(api, item, reason, message):
    metadata = item["metadata"]
    about = {"kind": item["kind"], **{key: metadata[key] for key in ("name", "namespace", "uid")}}
    event = {"involvedObject": about, "type": "Warning", "reason": reason, "message": message, "lastTimestamp": now()}
    api.create({"kind": "Event", "metadata": {"generateName": "lab-", "namespace": metadata["namespace"]}, **event})
