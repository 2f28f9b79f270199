"""Admission webhooks as Python functions, and stand-ins for those of Harvester and OpenShift.

A webhook takes the admission request. It returns the object to store, or a JSON patch as a list, or raises Denied.
"""

import copy

from .objects import at


class Denied(Exception):
    pass


def review(webhook, question):
    """Return the webhook's decision, and its patch."""
    request = question["request"]
    try:
        answer = webhook(request)
    except Denied as denial:
        return {"allowed": False, "status": {"code": 422, "message": str(denial)}}, []
    if isinstance(answer, list):
        return {"allowed": True}, answer
    changed = [key for key in answer if answer[key] != request["object"].get(key)]
    return {"allowed": True}, [{"op": "add", "path": f"/{key}", "value": answer[key]} for key in changed]


def harvester_affinity(request):
    """Harvester rebuilds the required node affinity, and keeps only the terms that have a label expression."""
    vm = copy.deepcopy(request["object"])
    affinity = at(vm, "spec.template.spec.affinity.nodeAffinity", {})
    terms = at(affinity, "requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms", [])
    terms[:] = [term for term in terms if term.get("matchExpressions")]
    if not terms:
        vm["spec"]["template"]["spec"].pop("affinity", None)
    return vm


def harvester_devices(request):
    """Harvester moves GPUs to hostDevices. It removes them by rising index from a list that shrinks as it goes."""
    path = "/spec/template/spec/domain/devices"
    devices = at(request["object"], "spec.template.spec.domain.devices")
    patch = []
    if devices.get("gpus") and not devices.get("hostDevices"):
        patch.append({"op": "add", "path": f"{path}/hostDevices", "value": []})
    for index, gpu in enumerate(devices.get("gpus", [])):
        moved = {"name": gpu["name"], "deviceName": gpu["deviceName"]}
        patch.append({"op": "remove", "path": f"{path}/gpus/{index}"})
        patch.append({"op": "add", "path": f"{path}/hostDevices/-", "value": moved})
    return patch


def openshift_user(request):
    """SCC admission gives each container the first user of the project's range, and refuses any other."""
    pod = copy.deepcopy(request["object"])
    if at(pod, "spec.securityContext.runAsUser"):
        raise Denied("unable to validate against any security context constraint: runAsUser: Invalid value")
    for container in pod["spec"]["containers"]:
        container.setdefault("securityContext", {})["runAsUser"] = 1000680000
    return pod
