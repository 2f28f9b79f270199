"""A stand-in for the kubelet and virt-handler: it runs the guests, and serves the pods' logs."""

import base64
import datetime
import itertools
import time

from . import scenario as scenarios
from .containers import ProcessContainer, gpus_of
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
    def __init__(self, api, scenario, make_guest, folders):
        self.consoles = {}  # by the pod's namespace and name
        self.logs = {}  # of other containers, by pod name
        self._api, self._scenario, self._make_guest = api, scenario, make_guest
        self._folders, self._since = folders, {}
        self._cards = {}  # those that each pod holds: its node, and their numbers
        self._boots = {}  # the guests that each VM has had

    def reconcile(self, world):
        for console in self.consoles.values():
            console.catch_up()
        for pod in filter(going, world["Pod"]):
            if self._seconds("going", pod) > at(self._scenario, "termination_seconds", TERMINATION_SECONDS):
                if console := self.consoles.pop(_key(pod), None):
                    console.guest.stop()
                self._cards.pop(_key(pod), None)
                self._api.delete(pod, now=True)
        for pod in world["Pod"]:
            if at(pod, "spec.nodeName") and not going(pod) and "command" in pod["spec"]["containers"][0]:
                self._run_container(pod)
        for vmi in world["VirtualMachineInstance"]:
            for pod in owned(world["Pod"], vmi):
                if at(pod, "spec.nodeName") and not going(pod) and PROVISIONING not in pod["metadata"]["annotations"]:
                    self._run(vmi, pod)

    def read_log(self, namespace, pod, container, query):
        console = self.consoles.get((namespace, pod))
        if at(self._scenario, "start.log_status"):
            return self._scenario["start"]["log_status"], b"the kubelet is not well"
        if container not in ("guest-console-log", "agent"):
            return 200, self.logs.get(f"{pod}/{container}", self.logs.get(pod, f"{container} started\n")).encode()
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
                del self._cards[_key(pod)]
                api.set_status(pod, {"phase": ending})
                api.set_status(vmi, {"phase": ending})
                if ending == "Failed":
                    warn(api, vmi, "Stopped", "The VirtualMachineInstance crashed.")
            return
        if phase not in ("Scheduling", "Scheduled") or self._is_troubled(vmi, pod):
            return
        name = next(filter(None, (at(volume, "cloudInitNoCloud.secretRef.name") for volume in vmi["spec"]["volumes"])))
        if not (secret := self._mount(pod, name)):
            return
        user_data = base64.b64decode(secret["data"]["userdata"]).decode()
        earlier = self._boots.setdefault(vmi["metadata"]["ownerReferences"][0]["uid"], [])
        simulation = self._simulation(pod, devices_of(vmi), boot=len(earlier) + 1)
        simulation.setdefault("asset_tag", at(vmi, "spec.domain.chassis.asset", ""))
        if earlier and any("dataVolume" in volume for volume in vmi["spec"]["volumes"]):
            simulation["last_boot"] = str(earlier[-1].root)
        guest = self._make_guest(next(self._folders), user_data, at(vmi, "spec.domain.firmware.serial"), simulation)
        earlier.append(guest)
        self.consoles[_key(pod)] = Console(guest, at(self._scenario, "console.drop_every", 0))
        api.set_status(pod, {"phase": "Running", "containerStatuses": [container_status("compute", {"running": {}})]})
        api.set_status(
            vmi, {"phase": "Running", "nodeName": pod["spec"]["nodeName"], "conditions": [state("Ready", True)]}
        )

    def _run_container(self, pod):
        api, console, name = self._api, self.consoles.get(_key(pod)), pod["spec"]["containers"][0]["name"]
        if at(pod, "status.phase") in ("Succeeded", "Failed"):
            return
        if console:
            self._run_ephemeral(pod, console.guest)
            if (code := console.guest.exit_code()) is not None:
                console.catch_up()
                del self._cards[_key(pod)]
                ended = container_status(
                    name, {"terminated": {"exitCode": code, "reason": "Error" if code else "Completed"}}
                )
                api.set_status(pod, {"phase": "Failed" if code else "Succeeded", "containerStatuses": [ended]})
            return
        wanted = next(filter(None, (at(volume, "secret.secretName") for volume in pod["spec"]["volumes"])))
        if not self._is_troubled(None, pod) and (secret := self._mount(pod, wanted)):
            simulation = self._simulation(pod, gpus_of(pod))
            self.consoles[_key(pod)] = Console(ProcessContainer(next(self._folders), pod, secret, simulation))
            api.set_status(pod, {"phase": "Running", "containerStatuses": [container_status(name, {"running": {}})]})

    def _run_ephemeral(self, pod, main):
        for container in at(pod, "spec.ephemeralContainers", [])[
            len(at(pod, "status.ephemeralContainerStatuses", [])) :
        ]:
            ending = at(self._scenario, "ephemeral.terminated")
            if not ending:
                done = main.run_beside(container, at(self._scenario, "ephemeral.honours_variable", True))
                self.logs[f"{pod['metadata']['name']}/{container['name']}"] = done.stdout
                ending = {"exitCode": done.returncode}
            status = container_status(container["name"], {"terminated": ending})
            self._api.set_status(pod, {"ephemeralContainerStatuses": [status]})

    def _mount(self, pod, name):
        secret = self._api.get("Secret", name, pod["metadata"]["namespace"])
        if not secret and self._is_first("unmounted", pod):
            message = f'MountVolume.SetUp failed for volume "secret" : secret "{name}" not found'
            warn(self._api, pod, "FailedMount", message)
        return secret

    def _simulation(self, pod, devices, boot=1):
        """Hand the pod the node's first free cards, as a device plugin might."""
        node = pod["spec"]["nodeName"]
        held = {card for where, cards in self._cards.values() if where == node for card in cards}
        free = (card for card in itertools.count() if card not in held)
        self._cards[_key(pod)] = node, list(itertools.islice(free, len(devices)))
        return scenarios.simulation(self._scenario, devices, *self._cards[_key(pod)], boot)

    def _is_troubled(self, vmi, pod):
        """Show the scenario's signals of a failed start, for as long as it says."""
        trouble = self._scenario.get("start", {})
        if not trouble.keys() & {"pod", "vmi", "events"}:
            return False
        if self._is_first("troubled", pod):
            for event in trouble.get("events", []):
                warn(self._api, {"pod": pod, "vmi": vmi}[event["about"]], event["reason"], event["message"])
            self._api.set_status(pod, trouble.get("pod", {}))
            if vmi:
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
