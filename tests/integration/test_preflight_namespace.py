"""Preflight's checks of the namespace, of storage and of the user's own rights."""

import threading

import pytest
import yaml

from tests.helpers import A10, IMAGE, ROOT, found, ids, told
from tests.lab.objects import state

pytestmark = pytest.mark.kubevirt


@pytest.mark.parametrize(
    ("changes", "settings", "expected", "fix"),
    [
        ({}, {"image": IMAGE, "image_pull_secret": "pull"}, "secret-missing", "Create it"),
        ({}, {"disk_registry": IMAGE, "disk_secret": "login"}, "secret-missing", "Create it"),
        ({"cdi": None}, {}, "cdi-missing", "gpu_image"),
        ({"storage": None}, {}, "storage-class-missing", "gpu_storage_class"),
        ({}, {"storage_class": "fast"}, "storage-class-missing", "gpu_storage_class=local"),
        ({}, {"disk_datasource": "tenants/fedora"}, "disk-source-missing", "namespace/name"),
        ({}, {"disk_pvc": "golden"}, "disk-source-missing", "gpu_disk_pvc"),
    ],
)
def test_what_the_disk_needs(lab, user, changes, settings, expected, fix):
    lab.play(**changes)
    result = user.preflight(**settings)
    assert ids(result) == [expected]
    assert fix in found(result, expected)["fix"]


def test_a_container_disk_needs_no_storage(lab, user):
    lab.play(cdi=None, storage=None)
    user.add("Secret", "pull")
    assert user.preflight(image=IMAGE, image_pull_secret="pull")["findings"] == []


def test_a_data_source_must_be_ready(user):
    user.add("DataSource", "fedora", spec={"source": {}}, status={"conditions": [state("Ready", False, "NotFound")]})
    assert "NotFound" in told(found(user.preflight(disk_datasource="fedora"), "disk-source-missing"))


def test_a_namespace_that_is_being_deleted(lab, user):
    secret = lab.api.patch(user.add("Secret", "last"), {"metadata": {"finalizers": ["example.com/hold"]}})
    lab.api.request("DELETE", lab.api.path("Namespace", name=user.namespace))
    assert ids(user.preflight()) == ["namespace-unusable"]
    lab.api.delete(secret, now=True)


def test_missing_rights_are_named_with_their_rules(user):
    user.log_in("editor")
    result = user.preflight()
    assert ids(result) == ["permission-missing"]
    assert '{apiGroups: [""], resources: ["pods/log"], verbs: ["get"]}' in result["findings"][0]["fix"]


def test_a_user_with_only_edit_rights_runs_the_whole_job(user):
    user.become_editor()

    played = user.play("gpu_stress", duration=2, sample_interval=1)

    assert (played.status, played.result["verdict"], played.result["run"]["device_name"]) == (0, "pass", A10)
    assert set(ids(played.result, "info")) == {"not-checked"}
    assert any('resources: ["nodes"], verbs: ["list"]' in item["fix"] for item in played.result["findings"])
    assert user.has_nothing_left()


def test_without_nodes_or_an_allow_list_the_device_must_be_named(lab, user):
    lab.play(kubevirt={"configuration": {"permittedHostDevices": None}})
    user.become_editor()
    assert ids(user.preflight()) == ["device-ambiguous"]
    assert user.preflight(device_name=A10)["verdict"] == "pass"


def test_the_shipped_service_account_runs_the_whole_job_with_every_check(lab, user):
    lab.play("hyperconverged")
    manifests = list(yaml.safe_load_all((ROOT / "deploy/rbac.yaml").read_text()))
    assert "*" not in str(manifests)
    assert user.shell(f"kubectl apply --validate=strict -f {ROOT}/deploy/rbac.yaml -n gpuproof").returncode == 0
    token = user.shell("kubectl create token gpuproof -n gpuproof").stdout.strip()
    user.namespace = None
    user.log_in("account", token)
    user.namespace = "gpuproof"

    played = user.play("gpu_stress", duration=2, sample_interval=1)

    assert (played.status, played.result["verdict"], played.result["findings"]) == (0, "pass", [])
    assert played.result["run"]["owner"] == "system:serviceaccount:gpuproof:gpuproof"
    assert ids(user.clean_up(all=True)) == []
    assert user.has_nothing_left()


def test_the_playbook_waits_for_a_busy_gpu(lab, user):
    lab.play("busy")
    finished = threading.Event()

    def free_the_gpu_once_it_has_been_found_busy():
        # The API server counts requests, and each preflight lists the CDI resources once.
        def surveys():
            lines = lab.api.request("GET", "/metrics").splitlines()
            return sum(
                float(line.split()[-1])
                for line in lines
                if line.startswith("apiserver_request_total") and '"cdis"' in line and "LIST" in line
            )

        before = surveys()
        while not finished.wait(0.5) and surveys() < before + 2:
            pass
        lab.api.delete(lab.api.get("Pod", "training", "tenants"), now=True)

    thread = threading.Thread(target=free_the_gpu_once_it_has_been_found_busy)
    thread.start()
    played = user.play("gpu_preflight", capacity_timeout=60)
    finished.set()
    thread.join()

    assert (played.status, played.result["verdict"]) == (0, "pass")
    assert played.output.count("Waiting for up to") == 1


def test_waiting_for_a_busy_gpu_ends(lab, user):
    lab.play("busy")
    assert ids(user.preflight(capacity_timeout=1)) == ["gpus-busy"]
