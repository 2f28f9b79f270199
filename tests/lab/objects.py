"""Small helpers for Kubernetes objects."""

import datetime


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


def child_of(owner, kind, name, **metadata):
    reference = {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "uid": uid(owner),
    }
    metadata = {"name": name, "namespace": owner["metadata"]["namespace"], "ownerReferences": [reference], **metadata}
    return {"kind": kind, "metadata": metadata}


def owned(items, owner):
    return [item for item in items if uid(owner) in [ref["uid"] for ref in at(item, "metadata.ownerReferences", [])]]


def going(item):
    return "deletionTimestamp" in item["metadata"]


def state(kind, status, reason="", message=""):
    return {"type": kind, "status": str(status), "reason": reason, "message": message}


def warn(api, item, reason, message):
    metadata = item["metadata"]
    about = {"kind": item["kind"], **{key: metadata[key] for key in ("name", "namespace", "uid")}}
    event = {"involvedObject": about, "type": "Warning", "reason": reason, "message": message, "lastTimestamp": now()}
    api.create({"kind": "Event", "metadata": {"generateName": "lab-", "namespace": metadata["namespace"]}, **event})
