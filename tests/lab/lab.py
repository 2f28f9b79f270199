"""The lab: a real control plane, with stand-ins for whatever needs a container engine or a GPU."""

import itertools
import os
import shutil
import tempfile
import threading
from pathlib import Path

import requests
import yaml

from . import crds, processes
from . import scenario as scenarios
from .api import Refused
from .cdi import Importer
from .control_plane import ControlPlane
from .endpoint import Endpoint
from .guest import ProcessGuest
from .kubelet import Kubelet
from .kubevirt import KubeVirt
from .operators import Operators
from .watching import WatchingApi

TICK = 0.1
_WATCHED = ("VirtualMachine", "VirtualMachineInstance", "DataVolume", "Pod")
# Anything through which a client could find another cluster.
OTHER_CLUSTERS = ("K8S_AUTH_", "KUBERNETES_", "KUBECONFIG")


class Lab:
    def __init__(self, make_guest=ProcessGuest):
        self.folder = Path(tempfile.mkdtemp(prefix="gpuproof-lab-"))
        self.plane = ControlPlane(self.folder)
        self.api = self.plane.api
        self._view = WatchingApi(self.plane.url, self.plane.tokens["admin"], self.plane.certificate)
        self._view.versions = self.api.versions
        self.scenario = {}
        self.kubelet = None
        self._make_guest = make_guest
        self._guest_folders = (self.folder / f"guest-{number}" for number in itertools.count())
        self._stand_ins, self._created = [], []
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_reconciling, daemon=True)
        self._endpoint = Endpoint(self.plane.certificate, self.plane.key, lambda *ask: self.kubelet.read_log(*ask))

    def __enter__(self):
        try:
            self.plane.start_server()
            crds.install(self.api)
            self.plane.start_controllers()
            for item in (
                *yaml.safe_load_all((Path(__file__).parent / "platform.yml").read_text()),
                self._endpoint.webhook(),
            ):
                self.api.create(item)
            processes.eventually(lambda: "kubevirt.io" in str(self.api.get("ClusterRole", "edit")), 60, "the edit role")
            self._view.watch_until(self._closing)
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
            self._empty()
            self.scenario = scenario = scenarios.load(name, **changes)
            crds.serve_hyperconverged(self.api, (scenario.get("hyperconverged") or {}).get("version"))
            for item in scenarios.objects(scenario, self._endpoint.server_port):
                self.add(item)
            self.kubelet = Kubelet(self._view, scenario, self._make_guest, self._guest_folders)
            operators = Operators(self._view, scenario, self.kubelet.logs)
            self._stand_ins = [operators, KubeVirt(self._view, scenario), Importer(self._view, scenario), self.kubelet]
            self.reconcile()

    def add(self, item):
        """Create an object that goes when the next scenario begins."""
        self._created.append(self.api.create_with_status(item))
        return self._created[-1]

    def pause(self):
        """Stop the stand-ins and the guests until the next scenario."""
        with self._lock:
            if self.kubelet:
                self.kubelet.stop()
            self._stand_ins = []

    def reconcile(self):
        """Have the stand-ins act on all that has happened so far."""
        with self._lock:
            self._view.forget()
            self._look()

    def _look(self):
        with self._lock:
            if self._stand_ins and not self._closing.is_set():
                world = {kind: self._view.list(kind) for kind in _WATCHED}
                for stand_in in self._stand_ins:
                    stand_in.reconcile(world)

    @property
    def consoles(self):
        return list(self.kubelet.consoles.values())

    def environment(self, kubeconfig=None):
        """An environment in which a client can find the lab, and nothing else."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OTHER_CLUSTERS)}
        own = {"KUBECONFIG": str(kubeconfig or self.plane.kubeconfig()), "KUBECACHEDIR": str(self.folder / "kubectl")}
        return {**inherited, **own, "TMPDIR": str(self.folder), "PATH": f"{self.plane.bin}:{os.environ['PATH']}"}

    def _empty(self):
        self.pause()
        for item in (*(item for kind in _WATCHED for item in self.api.list(kind)), *self._created):
            self.api.delete(item, now=True)
        self._created = []

    def _keep_reconciling(self):
        while not self._closing.wait(TICK):
            try:
                self._look()
            except Refused as refusal:
                if refusal.status not in (404, 409):  # otherwise it raced with a deletion, as controllers do
                    print(f"lab: {refusal}", flush=True)
            except requests.RequestException:
                pass  # a test has stopped the API server
