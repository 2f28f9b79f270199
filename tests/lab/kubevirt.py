"""KubeVirt's control plane in the lab: the stand-ins, or the real virt-api and virt-controller."""

import base64
import contextlib
import json
import shutil
from pathlib import Path

import requests
import yaml

from . import processes
from .api import Refused
from .crds import SHARED
from .launcher import IMAGE
from .objects import at
from .virt_api import VirtApi
from .virt_controller import VirtController

MANIFESTS = SHARED / "kubevirt"
_WEBHOOK = "virtualmachine-validator.kubevirt.io"
_SUBRESOURCES = "subresources.kubevirt.io"


class StandInKubeVirt:
    is_real = False
    definitions = ()

    def __init__(self, plane, endpoint):
        self._api = plane.api
        self._endpoint = endpoint

    def start(self):
        for role in yaml.safe_load_all((Path(__file__).parent / "kubevirt-roles.yml").read_text()):
            self._api.create(role)
        resources = ["virtualmachines", "virtualmachineinstances"]
        webhook = VirtApi(self._api).admit
        self._api.create(self._endpoint.register(_WEBHOOK, webhook, "kubevirt.io", resources, ["CREATE", "UPDATE"]))

    def controllers(self, api, scenario):
        return [VirtController(api, scenario)]

    @contextlib.contextmanager
    def virt_api_down(self):
        webhook = self._endpoint.webhooks.pop(_WEBHOOK)
        try:
            yield
        finally:
            self._endpoint.webhooks[_WEBHOOK] = webhook

    def stop_vm(self, vm):
        self._api.patch(vm, {"spec": {"runStrategy": "Halted"}})


class RealKubeVirt:
    """Does virt-operator's work: it installs the manifests, and runs the two programs under their own accounts."""

    is_real = True

    def __init__(self, plane, programs):
        self._plane = plane
        self._api = plane.api
        self._api_server = None  # the process that the programs were started against
        self._programs = Path(programs).absolute()
        needed = [self._programs / "virt-api", self._programs / "virt-controller", MANIFESTS / "crds.json"]
        if missing := [str(path) for path in needed if not path.is_file()]:
            raise RuntimeError(f"Real KubeVirt needs {' and '.join(missing)}; see docs/contributing.md")
        self.definitions = _manifests("crds.json")
        self._ports = dict(zip(("virt-api", "virt-controller"), processes.free_ports(2), strict=True))
        # Each program watches the whole folder of its certificate.
        folder = plane.folder / "kubevirt-certificates"
        folder.mkdir()
        self._certificate = shutil.copy(plane.certificate, folder / "tls.crt")
        self._key = shutil.copy(plane.key, folder / "tls.key")

    def start(self):
        api = self._api
        for item in _manifests("rbac.json"):
            api.create(item)
        config = {"kind": "CDIConfig", "metadata": {"name": "config"}, "spec": {}}
        api.create_with_status({**config, "status": {"filesystemOverhead": {"global": "0.06"}}})
        self._start_programs()
        self._register_virt_api()
        processes.eventually(self._serves_subresources, 120, "virt-api's subresources")

    def controllers(self, _api, _scenario):
        """There is none to play. Return when the real ones have read the scenario's KubeVirt resource."""
        if self._api_server is not self._plane.processes["kube-apiserver"]:
            # A test has restarted it. virt-controller 1.9 panics if a node was deleted while its watch was down.
            for program in self._ports:
                processes.stop(self._plane.processes.pop(program))
            self._api.request("DELETE", "/apis/coordination.k8s.io/v1/namespaces/kubevirt/leases/virt-controller")
            self._start_programs()
        for kubevirt in self._api.list("KubeVirt"):
            version = int(kubevirt["metadata"]["resourceVersion"])
            processes.eventually(lambda v=version: self._have_read(v), 120, "KubeVirt's new configuration")
        return []

    @contextlib.contextmanager
    def virt_api_down(self):
        processes.stop(self._plane.processes.pop("virt-api"))
        try:
            yield
        finally:
            self._start_virt_api()

    def stop_vm(self, vm):
        """Do what virtctl stop does."""
        namespace, name = vm["metadata"]["namespace"], vm["metadata"]["name"]
        processes.eventually(self._serves_subresources, 120, "virt-api's subresources")
        self._api.request("PUT", f"/apis/{_SUBRESOURCES}/v1/namespaces/{namespace}/virtualmachines/{name}/stop", {})

    def _start_programs(self):
        self._api_server = self._plane.processes["kube-apiserver"]
        self._run(
            "virt-controller",
            f"--prom-cert-file={self._certificate}",
            f"--prom-key-file={self._key}",
            f"--launcher-image={IMAGE}",
            # On a busy machine, or while a test restarts the API server, it would lose its lease and exit.
            "--leader-elect-lease-duration=600s",
            "--leader-elect-renew-deadline=500s",
            "--leader-elect-retry-period=20s",
        )
        self._start_virt_api()
        processes.eventually(self._leads, 300, "virt-controller's lead")

    def _leads(self):
        return at(self._ask("virt-controller", "/leader"), "apiserver.leader") == "true"

    def _start_virt_api(self):
        files = [f"--{side}-cert-file={self._certificate}" for side in ("tls", "handler")]
        files += [f"--{side}-key-file={self._key}" for side in ("tls", "handler")]
        self._run("virt-api", *files)
        processes.eventually(lambda: self._ask("virt-api", "/healthz"), 300, "a healthy virt-api")

    def _run(self, program, *flags):
        kubeconfig = self._plane.kubeconfig(program, "kubevirt")
        address = ["--listen=127.0.0.1", f"--port={self._ports[program]}"]
        path = self._programs / program
        self._plane.start(path, f"--kubeconfig={kubeconfig}", *address, *flags, TMPDIR=str(self._plane.folder))

    def _register_virt_api(self):
        port, bundle = self._ports["virt-api"], base64.b64encode(self._plane.certificate.read_bytes()).decode()
        for configuration in _manifests("webhooks.json"):
            for webhook in configuration["webhooks"]:
                url = f"https://127.0.0.1:{port}{webhook['clientConfig']['service']['path']}"
                webhook["clientConfig"] = {"url": url, "caBundle": bundle}
            self._api.create(configuration)
        service = {"name": "virt-api", "namespace": "kubevirt"}
        on_loopback = {"type": "ExternalName", "externalName": "localhost"}
        self._api.create({"kind": "Service", "metadata": service, "spec": on_loopback})
        spec = {"group": _SUBRESOURCES, "version": "v1", "groupPriorityMinimum": 1000, "versionPriority": 15}
        spec |= {"service": {**service, "port": port}, "insecureSkipTLSVerify": True}
        self._api.create({"kind": "APIService", "metadata": {"name": f"v1.{_SUBRESOURCES}"}, "spec": spec})

    def _serves_subresources(self):
        with contextlib.suppress(Refused):
            return self._api.request("GET", f"/apis/{_SUBRESOURCES}/v1/version")

    def _have_read(self, version):
        answers = [self._ask(program, "/healthz") or {} for program in self._ports]
        return all(int(answer.get("config-resource-version") or 0) >= version for answer in answers)

    def _ask(self, program, path):
        self._plane.check_alive()
        with contextlib.suppress(requests.RequestException), requests.Session() as session:
            session.trust_env = False
            url = f"https://127.0.0.1:{self._ports[program]}{path}"
            response = session.get(url, verify=str(self._plane.certificate), timeout=10)
            return response.ok and response.json()


def _manifests(name):
    data = json.loads((MANIFESTS / name).read_text())
    return data["items"] if isinstance(data, dict) else data
