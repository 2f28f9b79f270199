"""The lab's own promises."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT
from tests.lab.objects import at, condition
from tests.lab.processes import eventually, is_alive


def test_a_killed_lab_leaves_no_process(tmp_path):
    command = [sys.executable, "-m", "tests.lab", "--scenario", "busy"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as lab:
        try:
            line = next(line for line in lab.stdout if "export KUBECONFIG=" in line)
            assert Path(line.strip().partition("=")[2]).is_relative_to(tmp_path)
            children = [
                pid for file in Path(f"/proc/{lab.pid}/task").glob("*/children") for pid in file.read_text().split()
            ]
        finally:
            lab.send_signal(signal.SIGKILL)
    assert len(children) == 4
    eventually(lambda: not any(map(is_alive, children)), 10, "the end of the lab's processes")


def test_the_lab_listens_on_loopback_only(lab):
    pids = [os.getpid(), *(process.pid for process in lab.plane.processes.values())]
    links = [os.path.realpath(link) for pid in pids for link in Path(f"/proc/{pid}/fd").iterdir()]
    ours = set(re.findall(r"socket:\[(\d+)\]", " ".join(links)))
    sockets = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    assert {row[1].split(":")[0] for row in sockets if row[3] == "0A" and row[9] in ours} == {"0100007F"}


@pytest.mark.parametrize("variable", ["KUBECONFIG", "K8S_AUTH_HOST", "KUBERNETES_SERVICE_HOST"])
def test_the_users_cluster_is_hidden_from_the_lab(lab, monkeypatch, variable):
    monkeypatch.setenv(variable, "production")
    assert "production" not in lab.environment().values()


def test_a_pod_gets_a_node_although_the_scheduler_may_miss_its_claims_binding(lab, user):
    """The scheduler misses most bindings that are a claim's last change, so one of several shows it."""
    storage = {"storage": "1Gi"}
    modes = ["ReadWriteOnce"]

    def pod(name):
        return lab.api.get("Pod", name, user.namespace)

    for name in ("first", "second", "third", "fourth"):
        volume = {"accessModes": modes, "capacity": storage, "csi": {"driver": "lab", "volumeHandle": name}}
        lab.add({"kind": "PersistentVolume", "metadata": {"name": name}, "spec": volume})
        wanted = {"accessModes": modes, "resources": {"requests": storage}}
        claim = user.add("PersistentVolumeClaim", name, spec=wanted)
        mounted = {"name": "disk", "persistentVolumeClaim": {"claimName": name}}
        user.add("Pod", name, spec={"containers": [{"name": "main", "image": "lab"}], "volumes": [mounted]})
        eventually(lambda name=name: condition(pod(name), "PodScheduled"), what="the scheduler's refusal")
        completed = {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}

        lab.api.patch(claim, {"metadata": completed, "spec": {"volumeName": name}})

        assert eventually(lambda name=name: at(pod(name), "spec.nodeName"), what="a node") in ("cpu-1", "gpu-2")


CARELESS_TESTS = """
import subprocess, time

def test_waits_for_a_stand_in_that_crashes(lab):
    del lab.scenario["disks"]
    lab.add({"kind": "DataVolume", "metadata": {"name": "disk", "namespace": "tenants"}, "spec": {}})
    try:
        time.sleep(600)
    except Exception:  # as the product would
        time.sleep(600)

def test_comes_after_the_crash(user):
    assert user.stress(duration=1)["verdict"] == "pass"

def test_leaves_a_daemon():
    subprocess.run("setsid -f sleep 612 > /dev/null 2>&1", shell=True)
"""


def test_a_crashed_stand_in_and_a_process_left_behind_each_fail_their_own_test(tmp_path):
    (tmp_path / "test_careless.py").write_text(CARELESS_TESTS)
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "-c", ROOT / "pyproject.toml", "-rA", tmp_path]

    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300).stdout

    assert re.search(r"^FAILED \S*::test_waits_for_a_stand_in_that_crashes", output, re.M), output
    assert "KeyError: 'disks'" in output
    assert re.search(r"^PASSED \S*::test_comes_after_the_crash", output, re.M)
    assert re.search(r"^ERROR \S*::test_leaves_a_daemon", output, re.M)
    assert "left processes behind:\nsleep 612" in output
