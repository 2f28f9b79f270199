"""The lab: a real control plane, with stand-ins for whatever needs a container engine or a GPU."""

import copy
import itertools
import os
import shutil
import tempfile
import threading
import time
import traceback
from pathlib import Path

import yaml

from . import crds, processes
from . import scenario as scenarios
from .api import Unreachable, despite_races
from .cdi import Importer
from .control_plane import ControlPlane
from .endpoint import Endpoint
from .guest import ProcessGuest
from .kubelet import Kubelet
from .kubevirt import RealKubeVirt, StandInKubeVirt
from .operators import Operators
from .virt_handler import VirtHandler
from .watching import WatchingApi

# Like real controllers, the stand-ins act as soon as an object changes. Guests and stopwatches send no such news.
SHORTEST_TICK = 0.02
LONGEST_TICK = 0.1
_WATCHED = ("VirtualMachine", "VirtualMachineInstance", "DataVolume", "PersistentVolumeClaim", "Pod", "DataSource")
_REUSED = ("Node", "KubeVirt", "ClusterPolicy", "CDI", "StorageClass")
# Anything through which a client could find another cluster.
OTHER_CLUSTERS = ("K8S_AUTH_", "KUBERNETES_", "KUBECONFIG")


class Lab:
    def __init__(self, make_guest=ProcessGuest, kubevirt_programs=None, server_flags=()):
        """With `kubevirt_programs`, the real virt-api and virt-controller in that folder replace their stand-ins.

        `server_flags` are further flags for kube-apiserver.
        """
        self.folder = Path(tempfile.mkdtemp(prefix="gpuproof-lab-"))
        self.plane = ControlPlane(self.folder, server_flags)
        self.api = self.plane.api
        # The stand-ins use this one. It has the account that may write an instance's status.
        self.system_api = WatchingApi(self.plane.url, self.plane.tokens["stand-ins"], self.plane.certificate)
        self.system_api.versions = self.api.versions
        self.scenario = {}
        self.kubelet = None
        self.virt_handler = None
        self.crash = None  # the traceback of a stand-in that has crashed
        self.on_crash = lambda: None  # called from the lab's thread, again and again until `crash` is cleared
        self._make_guest = make_guest
        self._guest_folders = (self.folder / f"guest-{number}" for number in itertools.count())
        self._stand_ins = []
        self._created = []  # each object as it was described, and as the server stored it
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_reconciling, daemon=True)
        self._endpoint = Endpoint(
            self.plane.certificate, self.plane.key, lambda *ask: self.kubelet.read_log(*ask), self._record_crash
        )
        if kubevirt_programs:
            self.kubevirt = RealKubeVirt(self.plane, kubevirt_programs)
        else:
            self.kubevirt = StandInKubeVirt(self.plane, self._endpoint)

    def __enter__(self):
        try:
            self.plane.start_server()
            crds.install(self.api, self.kubevirt.definitions)
            self.plane.start_controllers()
            for item in yaml.safe_load_all((Path(__file__).parent / "platform.yml").read_text()):
                self.api.create(item)
            self.kubevirt.start()
            processes.eventually(lambda: "virtualmachines" in str(self.api.get("ClusterRole", "edit")), 60, "the roles")
            self.system_api.watch_until(self._closing)
            self._thread.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._closing.set()
        self.pause()
        self.plane.stop()
        self._endpoint.server_close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def play(self, name="base", **changes):
        """Empty the cluster, then make it look as the scenario says."""
        with self._lock:
            scenario = scenarios.load(name, **changes)
            wanted = list(scenarios.objects(scenario, self._endpoint.server_port))
            self._empty(but=wanted)
            self.scenario = scenario
            crds.serve_hyperconverged(self.api, (scenario.get("hyperconverged") or {}).get("version"))
            kept = [described for described, _ in self._created]
            for item in wanted:
                if item not in kept:
                    self.add(item)
            self.kubelet = Kubelet(self.system_api, scenario, self._guest_folders)
            self.virt_handler = VirtHandler(self.system_api, scenario, self.kubelet, self._make_guest)
            self._stand_ins = [
                Operators(self.system_api, scenario, self.kubelet.logs),
                *self.kubevirt.controllers(self.system_api, scenario),
                Importer(self.system_api, scenario, self.kubelet.logs),
                self.virt_handler,
                self.kubelet,
            ]
            self.reconcile()

    def add(self, item):
        """Create an object that goes when the next scenario begins."""
        created = self.api.create_with_status(item)
        self._created.append(copy.deepcopy((item, created)))
        return created

    def add_webhook(self, webhook, group, resource):
        """Have the function admit new objects of that resource, until the next scenario begins."""
        name = f"{webhook.__name__.replace('_', '-')}.lab.invalid"
        self.add(self._endpoint.register(name, webhook, group, [resource], ["CREATE"]))
        time.sleep(1)  # the API server does not say when it has read the configuration

    def hold_pods(self):
        """Keep pods from starting until the next scenario, for a test that needs no guest."""
        self.scenario["start"] = {"events": []}

    def pause(self):
        """Stop the stand-ins and the guests until the next scenario."""
        with self._lock:
            if self.kubelet:
                self.kubelet.stop()
            self._stand_ins = []

    def reconcile(self):
        """Have the stand-ins act on all that has happened so far."""
        with self._lock:
            self.system_api.forget()
            self._look()

    def _look(self):
        with self._lock:
            if self._stand_ins and not self._closing.is_set():
                for stand_in in self._stand_ins:
                    with despite_races():
                        stand_in.reconcile({kind: self.system_api.list(kind) for kind in _WATCHED})

    @property
    def consoles(self):
        return list(self.kubelet.consoles.values())

    def environment(self, kubeconfig=None):
        """An environment in which a client can find the lab, and nothing else."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OTHER_CLUSTERS)}
        own = {"KUBECONFIG": str(kubeconfig or self.plane.kubeconfig()), "KUBECACHEDIR": str(self.folder / "kubectl")}
        return {**inherited, **own, "TMPDIR": str(self.folder), "PATH": f"{self.plane.bin}:{os.environ['PATH']}"}

    def _empty(self, but):
        """Delete all but the objects that `but` describes and that nobody has written to. Reading one is cheaper."""
        self.pause()
        processes.eventually(self._delete_workloads, 60, "an empty cluster")
        for volume in self.api.list("PersistentVolume"):
            self.api.delete(volume, now=True)
        kept = []
        for described, stored in self._created:
            if described in but and stored["kind"] in _REUSED and self._is_unchanged(stored):
                kept.append((described, stored))
            else:
                self.api.delete(stored, now=True)
        self._created = kept

    def _is_unchanged(self, item):
        return self.api.get(item["kind"], item["metadata"]["name"], item["metadata"].get("namespace")) == item

    def _delete_workloads(self):
        """Return whether there were none. A real controller may be creating one at this moment."""
        items = [item for kind in _WATCHED for item in self.api.list(kind)]
        if self.scenario.get("dra"):  # claims name their devices, whose names the next scenario uses again
            items += self.api.list("ResourceClaim")
        for item in items:
            with despite_races():
                self.api.delete(item, now=True)
        return not items

    def _keep_reconciling(self):
        while not self._closing.wait(SHORTEST_TICK):
            self.system_api.has_news.wait(LONGEST_TICK - SHORTEST_TICK)
            self.system_api.has_news.clear()
            try:
                with despite_races():
                    self._look()
            except Unreachable:
                pass  # a test has stopped the API server
            except Exception as error:
                self._record_crash(error)
                self.pause()
            if self.crash:
                self.on_crash()

    def _record_crash(self, error):
        self.crash = self.crash or "".join(traceback.format_exception(error))
