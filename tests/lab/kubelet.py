"""A stand-in for the kubelet and virt-handler: it runs the guests, and serves the pods' logs."""

import base64
import datetime
import time

from .kubevirt import PROVISIONING
from .launcher import devices_of
from .objects import at, going, owned, state, uid, warn

TERMINATION_SECONDS = 0.4


class Console:
    """A serial console log, as untidy as the real one."""

    def __init__(self, guest, drop_every=0):
        self.guest = guest
        self.lines = []
        self._drop_every = drop_every
        self._offset = self._count = 0

    def catch_up(self):
        with self.guest.serial_port.open("rb") as port:
            port.seek(self._offset)
            *lines, unfinished = port.read().split(b"\n")
            self._offset = port.tell() - len(unfinished)
        for line in lines:
            self._count += 1
            if not (self._drop_every and self._count % self._drop_every == 0):
                logged = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%S.%f}000Z"
                self.lines.append((logged, self.guest.as_logged(line, self._count)))


class Kubelet:
    def __init__(self, api, scenario, make_guest):
        self.consoles = {}  # by the pod's namespace and name
        self.logs = {}  # of other containers, by pod name
        self._api, self._scenario, self._make_guest = api, scenario, make_guest
        self._since = {}

    def reconcile(self, world):
        for console in self.consoles.values():
            console.catch_up()
        for pod in filter(going, world["Pod"]):
            if self._seconds("going", pod) > at(self._scenario, "termination_seconds", TERMINATION_SECONDS):
                if console := self.consoles.pop(_key(pod), None):
                    console.guest.stop()
                self._api.delete(pod, now=True)
        for vmi in world["VirtualMachineInstance"]:
            for pod in owned(world["Pod"], vmi):
                if at(pod, "spec.nodeName") and not going(pod) and PROVISIONING not in pod["metadata"]["annotations"]:
                    self._run(vmi, pod)

    def read_log(self, namespace, pod, container, query):
        console = self.consoles.get((namespace, pod))
        if at(self._scenario, "start.log_status"):
            return self._scenario["start"]["log_status"], b"the kubelet is not well"
        if container != "guest-console-log":
            return 200, self.logs.get(pod, f"{container} started\n").encode()
        if not console:
            return 400, f'container "{container}" in pod "{pod}" is waiting to start'.encode()
        since, stamped = query.get("sinceTime", "").rstrip("Z"), query.get("timestamps") == "true"
        return 200, b"".join(
            f"{when} ".encode() * stamped + line + b"\n" for when, line in list(console.lines) if when >= since
        )

    def stop(self):
        for console in self.consoles.values():
            console.guest.stop()

    def _run(self, vmi, pod):
        api, console, phase = self._api, self.consoles.get(_key(pod)), at(vmi, "status.phase")
        if console:
            if phase == "Running" and (ending := console.guest.ending()):
                console.guest.stop()
                api.set_status(pod, {"phase": ending})
                api.set_status(vmi, {"phase": ending})
                if ending == "Failed":
                    warn(api, vmi, "Stopped", "The VirtualMachineInstance crashed.")
            return
        if phase not in ("Scheduling", "Scheduled") or self._is_troubled(vmi, pod):
            return
        name = next(filter(None, (at(volume, "cloudInitNoCloud.secretRef.name") for volume in vmi["spec"]["volumes"])))
        secret = api.get("Secret", name, pod["metadata"]["namespace"])
        if not secret:
            if self._is_first("unmounted", pod):
                warn(
                    api,
                    pod,
                    "FailedMount",
                    f'MountVolume.SetUp failed for volume "cloudinit-udata" : secret "{name}" not found',
                )
            return
        user_data = base64.b64decode(secret["data"]["userdata"]).decode()
        guest = self._make_guest(user_data, at(vmi, "spec.domain.firmware.serial"), devices_of(vmi))
        self.consoles[_key(pod)] = Console(guest, at(self._scenario, "console.drop_every", 0))
        api.set_status(pod, {"phase": "Running", "containerStatuses": [container_status("compute", {"running": {}})]})
        api.set_status(
            vmi, {"phase": "Running", "nodeName": pod["spec"]["nodeName"], "conditions": [state("Ready", True)]}
        )

    def _is_troubled(self, vmi, pod):
        """Show the scenario's signals of a failed start, for as long as it says."""
        trouble = self._scenario.get("start", {})
        if not trouble.keys() & {"pod", "vmi", "events"}:
            return False
        if self._is_first("troubled", pod):
            for event in trouble.get("events", []):
                warn(self._api, {"pod": pod, "vmi": vmi}[event["about"]], event["reason"], event["message"])
            self._api.set_status(pod, trouble.get("pod", {}))
            self._api.set_status(vmi, trouble.get("vmi", {}))
        return self._seconds("troubled", pod) < trouble.get("heals_after", 1e9)

    def _is_first(self, what, pod):
        first = (what, uid(pod)) not in self._since
        self._seconds(what, pod)
        return first

    def _seconds(self, what, pod):
        return time.monotonic() - self._since.setdefault((what, uid(pod)), time.monotonic())


def container_status(name, container_state, **more):
    ready = "running" in container_state
    return {
        "name": name,
        "image": "lab",
        "imageID": "",
        "ready": ready,
        "restartCount": 0,
        "state": container_state,
        **more,
    }


def _key(pod):
    return pod["metadata"]["namespace"], pod["metadata"]["name"]
