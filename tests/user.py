"""Someone who uses the product against the lab: through its playbooks, or through the steps that they run."""

import json
import logging
import secrets
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import yaml
from ansible_collections.gpuproof.core.plugins.module_utils._kube.client import Cluster
from ansible_collections.gpuproof.core.plugins.module_utils._operations.cleanup import clean_up
from ansible_collections.gpuproof.core.plugins.module_utils._operations.collect import collect
from ansible_collections.gpuproof.core.plugins.module_utils._operations.errors import task_result
from ansible_collections.gpuproof.core.plugins.module_utils._operations.fleet import run
from ansible_collections.gpuproof.core.plugins.module_utils._operations.interim import ignore
from ansible_collections.gpuproof.core.plugins.module_utils._operations.listing import list_runs
from ansible_collections.gpuproof.core.plugins.module_utils._operations.load_vms import launch_all
from ansible_collections.gpuproof.core.plugins.module_utils._operations.preflight import preflight
from ansible_collections.gpuproof.core.plugins.module_utils._operations.prepare import prepare
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse

from tests.helpers import A10, IMAGE, ROOT, ids, told
from tests.lab.objects import at
from tests.lab.processes import eventually
from tests.result_shape import departures

ANSIBLE_PLAYBOOK = str(Path(sys.executable).with_name("ansible-playbook"))
QUICK = {"image": IMAGE, "observe": 2, "sample_interval": 1}
_IMPATIENT = dict.fromkeys(["create", "disk", "schedule", "start", "boot", "setup", "silence", "outage"], 60)
_RUN_KINDS = ("VirtualMachine", "VirtualMachineInstance", "Pod", "Secret", "DataVolume", "ConfigMap")
_RUN_KINDS += ("ResourceClaim", "ResourceClaimTemplate")
# pytest shows this log if a test fails, because a wrong verdict alone does not say what led to it.
_LOG = logging.getLogger(__name__)
_LOG.setLevel(logging.INFO)


class Played(NamedTuple):
    status: int
    output: str
    result: dict

    @property
    def changed(self):
        return "changed=0" not in self.output


class User:
    """Has a namespace and a working directory of their own."""

    def __init__(self, lab, folder):
        self.lab, self.folder = lab, folder
        self.namespace = f"test-{secrets.token_hex(4)}"
        self.results = folder / "gpuproof-results"
        self.progress = []
        lab.api.create({"kind": "Namespace", "metadata": {"name": self.namespace}})
        self.log_in("admin")

    def log_in(self, name, token=None):
        self.kubeconfig = self.lab.plane.kubeconfig(name, self.namespace, token)

    def become_editor(self):
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "edit"}
        self.add("RoleBinding", "edit", roleRef=role, subjects=[{"kind": "User", "name": "editor"}])
        self.log_in("editor")
        eventually(lambda: self.shell("kubectl auth can-i create secrets").returncode == 0, what="the editor's rights")

    def become_the_shipped_account(self, *more_files):
        """Apply deploy/rbac.yaml and these files beside it, and log in as its service account in its namespace."""
        files = " ".join(f"-f {ROOT}/deploy/{name}" for name in ("rbac.yaml", *more_files))
        self.shell(f"kubectl apply --validate=strict {files}").check_returncode()
        token = self.shell("kubectl create token gpuproof -n gpuproof").stdout.strip()
        self.kubeconfig = self.lab.plane.kubeconfig("account", token=token)  # the account names the namespace
        self.namespace = "gpuproof"
        eventually(lambda: "not-checked" not in ids(self.preflight(image=IMAGE), "info"), what="the account's rights")

    def restrict_pods(self):
        """Have the namespace enforce the strictest Pod Security Standard."""
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.lab.api.patch(self.lab.api.get("Namespace", self.namespace), {"metadata": {"labels": labels}})

    def add(self, kind, name, **body):
        return self.lab.add({"kind": kind, "metadata": {"name": name, "namespace": self.namespace}, **body})

    def vm(self, name="gpu-compute"):
        return self.lab.api.get("VirtualMachine", name, self.namespace)

    def instance(self):
        return self.lab.api.get("VirtualMachineInstance", "gpu-compute", self.namespace)

    def launcher(self):
        """The launcher pod, once there is one."""
        selector = "kubevirt.io=virt-launcher"
        return eventually(lambda: self.lab.api.list("Pod", self.namespace, labelSelector=selector), what="a pod")[0]

    def add_quota(self, hard, name="rule"):
        """Admission refuses everything until the quota's use has been counted."""
        quota = self.add("ResourceQuota", name, spec={"hard": hard})

        def is_counted():
            return at(self.lab.api.get("ResourceQuota", name, self.namespace), "status.used", {}).keys() == hard.keys()

        eventually(is_counted, 60, "the quota's status")
        return quota

    def left(self):
        """The kinds of object that runs have in the namespace."""
        return {kind for kind in _RUN_KINDS if self.lab.api.list(kind, self.namespace)}

    def has_nothing_left(self):
        assert not self.left() & {"VirtualMachine", "VirtualMachineInstance"}
        assert not self.lab.api.list("Pod", self.namespace, labelSelector="gpuproof.io/run-id")
        return eventually(lambda: not self.left(), what="the collection of the Secret and the disk")

    def shell(self, command, **environment):
        environment = {**self.lab.environment(self.kubeconfig), "ANSIBLE_NOCOLOR": "1", **environment}
        environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, shell=True, cwd=self.folder, env=environment, text=True, timeout=900, **pipes)

    @staticmethod
    def command(playbook, *words, **settings):
        """Settings are given as text, as on a command line."""
        path = playbook if isinstance(playbook, Path) else ROOT / "playbooks" / f"{playbook}.yml"
        extra = [word for name, value in settings.items() for word in ("-e", f"gpu_{name}={shlex.quote(str(value))}")]
        return shlex.join([ANSIBLE_PLAYBOOK, str(path), *words, *extra])

    def play(self, playbook, *words, **settings):
        return self.run(self.command(playbook, *words, **settings))

    def play_tasks(self, tasks, *words, **play):
        path = self.folder / "play.yml"
        path.write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks, **play}]))
        return self.run(self.command(path, *words), ANSIBLE_COLLECTIONS_PATH=str(ROOT / "playbooks/collections"))

    def run(self, command, **environment):
        done = self.shell(command, **environment)
        print(done.stdout)
        file = self.results / "result.json"
        result = json.loads(file.read_text()) if file.exists() else {}
        assert list(departures(result)) == []
        return Played(done.returncode, done.stdout, result)

    def preflight(self, **settings):
        return self._step(preflight, settings, self.progress.append)

    def launch(self, check_mode=False, **settings):
        return self._step(launch_all, {**QUICK, "device_name": A10, **settings}, check_mode)

    def collect(self, finish=True, **settings):
        settings["timeouts"] = {**_IMPATIENT, **settings.get("timeouts", {})}
        return self._step(collect, {**QUICK, **settings}, self.progress.append, finish)

    def collect_while(self, mishap, **settings):
        """Collect, and let something happen once the load is under way."""
        with ThreadPoolExecutor(1) as pool:
            collecting = pool.submit(self.collect, **settings)
            eventually(lambda: any("% busy" in line for line in self.progress), 60, "the load")
            mishap()
            return collecting.result()

    def fleet(self, check_mode=False, remove=True, wait=True, **settings):
        settings = {**QUICK, "duration": 2, **settings, "timeouts": {**_IMPATIENT, **settings.get("timeouts", {})}}
        return self._step(run, settings, self.progress.append, check_mode, remove, ignore, wait, fleet=True)

    def prepare(self, check_mode=False, **settings):
        settings = {"golden_datasource": "golden", "timeouts": _IMPATIENT, **settings}
        return self._step(prepare, settings, self.progress.append, check_mode)

    def clean_up(self, check_mode=False, **settings):
        return self._step(clean_up, settings, check_mode)

    def list(self, **settings):
        return self._step(list_runs, settings)

    def stress(self, **settings):
        """Launch without preflight, so that what it would have caught shows while the VM starts."""
        launched = self.launch(**settings)
        return launched if launched.get("failed") else self.collect(**settings)

    def preflight_and_stress(self, **settings):
        """Do the role's steps without Ansible. The result has the findings of all three."""
        settings = {**QUICK, **settings}
        checked = self.preflight(**settings)
        assert checked["verdict"] == "pass", checked["findings"]
        chosen = {name: checked[name] for name in ("device_name", "node", "cards", "nvswitches")}
        launched = self.launch(**settings | chosen)
        result = self.collect(**settings)
        return {**result, "findings": checked["findings"] + launched["findings"] + result["findings"]}

    def _step(self, step, settings, *more, fleet=False):
        def attempt():
            cluster = Cluster({"kubeconfig": str(self.kubeconfig)})
            return step(cluster, parse({"results_dir": str(self.results), **settings}, fleet=fleet), *more)

        outcome = task_result(attempt, settings.get("mode"))
        _LOG.info("%s: %s", step.__name__, outcome.get("verdict", "done"))
        for item in outcome["findings"]:
            _LOG.info("  %s %s: %s", item["severity"], item["id"], told(item))
        return outcome
