"""gpu_setup.yml as a user runs it: real Ansible, kubernetes.core and Helm, against the lab."""

import functools
import http.server
import json
import os
import threading

import pytest

from tests.changes import WORKLOAD
from tests.helpers import A10, A10_12Q, found, ids
from tests.integration.admin import CHART, SANDBOX

SECRET = "hunter2-licence"
SECRET_VALUES = json.dumps({"driver": {"env": [{"name": "TOKEN", "value": SECRET}]}})


@pytest.fixture
def mirror(admin):
    """A chart repository on loopback, with the versions v1.0.0 and v2.0.0."""
    folder = admin.user.folder / "mirror"
    for chart in (CHART, admin.chart("v2.0.0")):
        admin.helm("package", chart, "-d", folder)
    admin.helm("repo", "index", folder)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://me:{SECRET}@127.0.0.1:{server.server_port}"
        yield {"operator_chart": "gpu-operator", "operator_repository": url}
        server.shutdown()


def test_a_bare_cluster_is_planned_then_set_up_then_left_as_it_is(admin):
    settings = {"nodes": "gpu-1", "operator_values": SECRET_VALUES}
    untouched = admin.configuration()
    planned = admin.play("--check", "--diff", "-vvv", **settings)
    assert (planned.status, planned.changed, planned.result["verdict"]) == (0, True, "inconclusive")
    assert admin.configuration() == untouched
    added = "\n".join(line for line in planned.output.splitlines() if line.startswith("+"))
    for change in ("privileged", "vm-passthrough", "sandboxWorkloads.enabled", "driver.env", "gpu-1 will advertise"):
        assert change in added

    # Helm's own variables must not lead it anywhere else than to the cluster that was checked.
    done = admin.play("--diff", "-vvv", environment={"HELM_KUBECONTEXT": "no-such-context"}, **settings)
    assert (done.status, done.changed, done.result["verdict"]) == (0, True, "pass")
    assert admin.release()["values"] == {**SANDBOX, **json.loads(SECRET_VALUES)}
    assert (admin.labels("gpu-1")[WORKLOAD], admin.labels("gpu-2").get(WORKLOAD)) == ("vm-passthrough", None)
    assert admin.allowed() == ["example.com/nic", A10]
    assert (
        "gpu-2 would go from no GPU Operator to container mode" in found(done.result, "other-nodes-change")["evidence"]
    )
    token = admin.user.lab.plane.tokens["admin"]
    assert not [text for text in (SECRET, token) if text in planned.output + done.output + json.dumps(done.result)]

    again = admin.play(**settings)
    assert (again.status, again.changed, admin.release()["revision"]) == (0, False, "1")


def test_a_release_from_a_mirror_keeps_its_version_and_its_values(admin, mirror):
    own = {"toolkit": {"env": [{"name": "ACCEPT", "value": "y"}]}}
    admin.install(own)
    vgpu = {
        "mode": "vgpu",
        "vgpu_config": "A10-12Q",
        "vgpu_manager_image": "registry.example.com:5000/nv/manager:580.9",
    }
    done = admin.play("--diff", "-vvv", nodes="gpu-2", **vgpu, **mirror)
    assert (done.status, done.result["verdict"], done.result["run"]["device_name"]) == (0, "pass", A10_12Q)
    manager = {"enabled": True, "repository": "registry.example.com:5000/nv", "image": "manager", "version": "580.9"}
    release = admin.release()
    assert (release["chart"], release["values"]) == ("gpu-operator-v1.0.0", {**own, **SANDBOX, "vgpuManager": manager})
    assert (admin.labels("gpu-2")["nvidia.com/vgpu.config"], admin.allowed("mediatedDevices")) == ("A10-12Q", [A10_12Q])
    assert SECRET not in done.output

    failed = admin.play("-vvv", operator_version="v3.0.0", **mirror)
    assert (failed.status, failed.result["verdict"], ids(failed.result)) == (2, "inconclusive", ["chart-unusable"])
    assert "ERROR chart-unusable" in failed.output
    assert "v3.0.0" in found(failed.result, "chart-unusable")["evidence"][0]
    assert SECRET not in failed.output + json.dumps(failed.result)


def test_a_failure_of_helm_is_a_finding_without_the_values(admin):
    values = json.dumps({"sandboxWorkloads": {"defaultWorkload": SECRET}, "gadget": {"size": SECRET}})
    failed = admin.play("-vvv", nodes="gpu-1", operator_values=values)
    assert (failed.status, failed.result["verdict"], ids(failed.result)) == (2, "fail", ["helm-failed"])
    assert "spec.size" in " ".join(found(failed.result, "helm-failed")["evidence"])
    assert SECRET not in failed.output + json.dumps(failed.result)
    assert "uninstall gpu-operator" in found(admin.set_up(nodes=["gpu-1"]), "release-unsettled")["fix"]


def test_an_operator_of_olm_needs_no_helm_and_hyperconverged_gets_the_device(admin):
    lists = {"pciHostDevices": [{"pciDeviceSelector": "8086:1572", "resourceName": "example.com/nic"}]}
    admin.user.lab.play(
        "hyperconverged",
        hyperconverged={"spec": {"permittedHostDevices": lists}},
        nodes={"gpu-1": {"labels": {WORKLOAD: None}}},
    )
    admin.add_deployment({"olm.owner": "gpu-operator-certified.v25.10.1"}, available=1)
    policy = admin.policy()
    done = admin.play(nodes="gpu-1", helm="no-such-helm")
    assert (done.status, done.result["verdict"]) == (0, "pass")
    assert found(done.result, "operator-left-alone")["summary"].startswith("OLM manages")
    assert (admin.policy(), admin.release(), admin.allowed()) == (policy, None, ["example.com/nic", A10])


def test_kind_is_set_up_for_containers_with_the_login_of_an_awx_job(admin):
    plane, kind = admin.user.lab.plane, {"provider": "kind://docker/kind/kind-worker"}
    admin.user.lab.play("bare", kubevirt=None, nodes={"cpu-1": None, "gpu-1": kind, "gpu-2": None})
    login = {"HOST": plane.url, "API_KEY": plane.tokens["admin"], "SSL_CA_CERT": str(plane.certificate)}
    environment = {"KUBECONFIG": os.devnull, **{f"K8S_AUTH_{name}": value for name, value in login.items()}}
    admin.helm("package", CHART, "-d", admin.user.folder / "my charts")
    settings = {"mode": "container", "operator_chart": "my charts/gpu-operator-v1.0.0.tgz"}
    done = admin.play(environment=environment, namespace=admin.user.namespace, **settings)
    assert (done.status, done.result["verdict"]) == (0, "pass")
    assert admin.release()["values"] == {"driver": {"enabled": False}}

    refused = admin.play(setup_timeout="soon", **settings)
    assert (refused.status, refused.result["verdict"], ids(refused.result)) == (2, "inconclusive", ["setting-invalid"])
