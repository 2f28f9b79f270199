"""The set-up's decisions, through its steps: real Helm and the real API server, without Ansible."""

import json

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import errors, findings_in
from ansible_collections.gpuproof.core.plugins.module_utils._kube.client import Cluster
from ansible_collections.gpuproof.core.plugins.module_utils._operator_setup import helm
from ansible_collections.gpuproof.core.plugins.module_utils._operator_setup.change_log import ChangeLog
from ansible_collections.gpuproof.core.plugins.module_utils._operator_setup.wait import wait_until_ready
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse

from tests.changes import WORKLOAD, crashing
from tests.helpers import A10, A10_12Q, found, ids, told
from tests.integration.admin import SANDBOX
from tests.lab import scenario
from tests.lab.processes import eventually

GPU = "nvidia.com/gpu"
MANAGER = "registry.example.com/nvidia/vgpu-manager:580.9"
NIC = {"pciVendorSelector": "8086:1572", "resourceName": "example.com/nic"}
UNLISTED = {"configuration": {"permittedHostDevices": {"pciHostDevices": [NIC], "mediatedDevices": None}}}


def hold(admin, node, resource):
    return admin.user.lab.add(scenario.pod(f"training-{node}", node, {resource: 1}))


def label(admin, node, labels):
    admin.api.patch(admin.api.get("Node", node), {"metadata": {"labels": labels}})


def refused(admin, finding_id, **settings):
    """The one error of a set-up that has changed nothing."""
    before = admin.configuration()
    outcome = admin.set_up(**settings)
    assert (ids(outcome), outcome["diffs"]) == ([finding_id], [])
    assert admin.configuration() == before
    return found(outcome, finding_id)


def test_bad_settings_and_missing_tools_are_named(admin):
    for finding_id, words, settings in (
        ("helm-missing", "no-such-helm", {"helm": "no-such-helm"}),
        ("helm-unsupported", "/true", {"helm": "true"}),
        ("chart-unusable", "no chart at /no/such", {"operator_chart": "/no/such"}),
        ("chart-unusable", "makes no ClusterPolicy", {"operator_values": {"policy": False}}),
        ("chart-unusable", "the licence (hidden) is not", {"operator_values": {"refuse": "hunter2"}}),
        ("chart-unusable", "gpu_operator_version is v9.0.0", {"operator_version": "v9.0.0"}),
        ("setting-invalid", "Did you mean gpu-1?", {"nodes": ["gpu-01"]}),
        ("setting-invalid", "These have GPUs: gpu-1, gpu-2", {"nodes": []}),
        ("setting-invalid", "gpu_vgpu_config needs gpu_mode=vgpu", {"vgpu_config": "A10-4Q"}),
        ("setting-invalid", "registry and tag", {"mode": "vgpu", "vgpu_manager_image": "vgpu-manager"}),
        ("setting-invalid", "must be a mapping of Helm values.", {"operator_values": '["hunter2"]'}),
        ("operator-misconfigured", "vgpuManager is off", {"mode": "vgpu"}),
        ("operator-misconfigured", "are for kata", {"operator_values": {"sandboxWorkloads": {"mode": "kata"}}}),
    ):
        item = refused(admin, finding_id, **{"nodes": ["gpu-1"], **settings})
        assert (words in told(item), "hunter2" in told(item)) == (True, False)


def test_vms_need_kubevirt(admin):
    admin.user.lab.play("bare", kubevirt=None)
    refused(admin, "kubevirt-missing", nodes=["gpu-1"])


def test_no_node_changes_mode_under_its_workloads(admin):
    admin.install()
    pod = hold(admin, "gpu-1", GPU)
    item = refused(admin, "gpus-in-use", nodes=["gpu-1"])
    assert item["evidence"] == ["pod/tenants/training-gpu-1 holds 1 of nvidia.com/gpu"]
    refused(admin, "gpus-in-use", nodes=["gpu-1"], check_mode=True)

    # A label that has had no effect gets one when sandbox workloads are turned on. So does a default.
    label(admin, "gpu-1", {WORKLOAD: "vm-vgpu"})
    assert "gpu-1 would go from container mode to vgpu mode" in told(refused(admin, "gpus-in-use", nodes=["gpu-2"]))
    label(admin, "gpu-1", {WORKLOAD: None})
    default = {"nodes": ["gpu-2"], "operator_values": {"sandboxWorkloads": {"defaultWorkload": "vm-passthrough"}}}
    item = refused(admin, "gpus-in-use", **default)
    assert admin.user.shell(item["fix"].splitlines()[-1]).returncode == 0
    assert ids(admin.set_up(**default)) == []
    assert admin.api.get("Pod", pod["metadata"]["name"], "tenants")
    assert (admin.labels("gpu-1")[WORKLOAD], admin.allowed()) == ("container", ["example.com/nic", A10])


def test_a_first_operator_spares_a_gpu_that_kubevirt_advertises_under_any_name(admin):
    listed = [{"pciVendorSelector": "10DE:2236", "resourceName": "example.com/card"}]
    admin.user.lab.play(
        "bare",
        kubevirt={"configuration": {"permittedHostDevices": {"pciHostDevices": listed}}},
        nodes={"gpu-2": {"resources": {"example.com/card": 1}}},
    )
    hold(admin, "gpu-2", "example.com/card")
    item = refused(admin, "gpus-in-use", nodes=["gpu-1"])
    assert admin.user.shell(item["fix"].splitlines()[-1]).returncode == 0
    assert "keeps the GPU Operator off gpu-2" in told(refused(admin, "operand-missing", nodes=["gpu-2"]))
    assert ids(admin.set_up(nodes=["gpu-1"])) == []
    assert admin.allowed() == ["example.com/card", A10]


def test_vgpus_in_use_keep_their_configuration_and_their_manager(admin):
    vgpu = {"mode": "vgpu", "nodes": ["gpu-2"], "vgpu_manager_image": MANAGER, "vgpu_config": "A10-12Q"}
    assert ids(admin.set_up(**vgpu, vgpu_manager_pull_secret="registry")) == []
    assert admin.policy()["spec"]["vgpuManager"]["imagePullSecrets"] == ["registry"]
    plan = admin.set_up(check_mode=True, **{**vgpu, "vgpu_config": "A10-4Q"})["diffs"][0]
    assert ("nvidia.com/vgpu.config.state" in plan["before"]["labels"], len(plan["after"]["labels"])) == (True, 1)
    hold(admin, "gpu-2", A10_12Q)
    assert admin.set_up(**vgpu)["diffs"] == []
    assert "A10-12Q to A10-4Q" in told(refused(admin, "gpus-in-use", **{**vgpu, "vgpu_config": "A10-4Q"}))
    assert "vgpuManager" in told(refused(admin, "gpus-in-use", **{**vgpu, "vgpu_manager_image": MANAGER + "1"}))


def test_an_edit_by_hand_is_foreseen_as_helm_treats_it(admin):
    admin.install()
    admin.api.patch(admin.policy(), {"spec": {"sandboxWorkloads": {"defaultWorkload": "vm-passthrough"}}})
    pod = hold(admin, "gpu-2", GPU)
    assert refused(admin, "gpus-in-use", nodes=["gpu-1"])["subject"] == "node/gpu-2"
    admin.api.delete(pod, now=True)
    assert ids(admin.set_up(nodes=["gpu-1"]), "warning") == ["other-nodes-change"]
    assert admin.policy()["spec"]["sandboxWorkloads"]["defaultWorkload"] == "vm-passthrough"
    admin.api.patch(admin.policy(), {"spec": {"sandboxWorkloads": {"enabled": False}}})
    assert "edited by hand" in refused(admin, "operator-misconfigured", nodes=["gpu-1"])["fix"]


@pytest.mark.parametrize(
    ("lacking", "finding_id"),
    [
        ("list pods", "gpu-holders-unknown"),
        ("patch kubevirts", "permission-missing"),
        ("list deployments", "request-refused"),
    ],
)
def test_a_missing_right_stops_it_before_any_change(admin, lacking, finding_id):
    lab, name = admin.user.lab, admin.user.namespace
    resources = ("pods", "nodes", "kubevirts", "hyperconvergeds", "clusterpolicies", "deployments")
    resources += ("subscriptions", "helmcharts")
    rules = [
        {"apiGroups": ["*"], "resources": [resource], "verbs": [verb]}
        for resource in resources
        for verb in ("get", "list", "patch")
        if f"{verb} {resource}" != lacking
    ]
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name}
    lab.add({"kind": "ClusterRole", "metadata": {"name": name}, "rules": rules})
    subjects = [{"kind": "User", "name": "editor"}]
    lab.add({"kind": "ClusterRoleBinding", "metadata": {"name": name}, "roleRef": role, "subjects": subjects})
    admin.user.log_in("editor")
    eventually(lambda: admin.user.shell("kubectl auth can-i patch nodes").returncode == 0, what="the editor's rights")
    assert lacking.split()[1] in told(refused(admin, finding_id, nodes=["gpu-1"]))


def add_nfd(admin):
    """As its own chart makes it, under a name of the installer's choice."""
    pod = {"metadata": {"labels": {"role": "worker"}}}
    pod["spec"] = {"containers": [{"name": "worker", "image": "lab", "command": ["nfd-worker"]}]}
    spec = {"selector": {"matchLabels": {"role": "worker"}}, "template": pod}
    admin.user.add("DaemonSet", "discovery-worker", spec=spec)
    label(admin, "gpu-1", {"feature.node.kubernetes.io/pci-0302_10de.present": "true"})


def test_a_first_install_adds_no_second_node_feature_discovery(admin):
    add_nfd(admin)
    overruled = admin.set_up(check_mode=True, nodes=["gpu-1"], operator_values={"nfd": {"enabled": True}})
    assert [d["after"]["values"]["nfd.enabled"] for d in overruled["diffs"] if "values" in d["after"]] == [True]
    assert ids(admin.set_up(nodes=["gpu-1"])) == []
    assert admin.release()["values"] == {**SANDBOX, "nfd": {"enabled": False}}
    assert admin.set_up(nodes=["gpu-1"])["diffs"] == []


def test_an_upgrade_keeps_the_releases_own_node_feature_discovery(admin):
    admin.install()
    add_nfd(admin)
    assert ids(admin.set_up(nodes=["gpu-1"])) == []
    assert admin.release()["values"] == SANDBOX


def test_a_newer_chart_needs_asking_for_and_gets_its_crds_first(admin):
    admin.install({"gadget": {"size": 1}})
    newer = {"nodes": ["gpu-1"], "operator_chart": str(admin.chart("v2.0.0"))}
    assert "-e gpu_operator_version=v2.0.0" in refused(admin, "chart-unusable", **newer)["fix"]
    newer |= {"operator_version": "2.0.0", "operator_values": {"gadget": {"colour": "green"}}}
    pod = hold(admin, "gpu-2", GPU)
    assert "its present driver" in told(refused(admin, "gpus-in-use", **newer))
    admin.api.delete(pod, now=True)

    before = admin.configuration()
    planned = admin.set_up(check_mode=True, **newer)["diffs"]
    assert admin.configuration() == before
    done = admin.set_up(**newer)
    assert (ids(done), done["diffs"][:-1]) == ([], planned[:-1])  # the last is the device, which had no name yet
    assert "green" not in json.dumps(planned)
    gadget = admin.api.request("GET", f"/apis/nvidia.com/v1/namespaces/{admin.namespace}/labgadgets/gadget")
    assert (admin.release()["chart"], gadget["spec"]) == ("gpu-operator-v2.0.0", {"size": 1, "colour": "green"})
    assert admin.set_up(nodes=["gpu-1"], operator_chart="/not/needed")["diffs"] == []
    older = {"nodes": ["gpu-1"], "operator_chart": str(admin.chart("v1.5.0")), "operator_version": "v1.5.0"}
    assert "rollback" in refused(admin, "chart-unusable", **older)["fix"]


def test_no_part_of_a_busy_nodes_driver_is_replaced(admin):
    assert ids(admin.set_up(nodes=["gpu-1"])) == []
    hold(admin, "gpu-1", A10)
    assert "vfioManager" in told(refused(admin, "gpus-in-use", operator_values={"vfioManager": {"version": "2"}}))
    hold(admin, "gpu-2", GPU)
    assert "driver" in told(refused(admin, "gpus-in-use", operator_values={"driver": {"rdma": {"enabled": True}}}))
    assert admin.set_up(nodes=["gpu-1"], host_driver=True)["diffs"] == []  # the container nodes keep theirs


def test_helm_is_whoever_the_checks_were_made_as(user):
    login = {
        "kubeconfig": str(user.kubeconfig),
        "impersonate_user": "root",
        "impersonate_groups": ["system:masters", "b"],
    }
    workspace = helm.Workspace(str(user.folder))
    workspace.write_login(login)
    whoami = user.shell(f"kubectl auth whoami -o json --kubeconfig {workspace.kubeconfig}")
    assert json.loads(whoami.stdout)["status"]["userInfo"] == {
        "username": "root",
        "groups": ["system:masters", "b", "system:authenticated"],
    }


@pytest.mark.parametrize(
    ("release", "metadata", "manager"),
    [
        ("gpu-operator-1700", {}, "The Helm release"),
        ("gpu-operator", {"labels": {"helm.toolkit.fluxcd.io/name": "gpu"}}, "Flux"),
        ("gpu-operator", {"annotations": {"argocd.argoproj.io/tracking-id": "gpu"}}, "Argo CD"),
        ("gpu-operator", {"annotations": None}, "Something other than Helm"),
    ],
)
def test_an_operator_that_another_manages_is_left_alone(admin, release, metadata, manager):
    admin.install(SANDBOX, release)
    policy = admin.api.patch(admin.policy(), {"metadata": metadata})
    outcome = admin.set_up(nodes=["gpu-1"], host_driver=True)
    assert ids(outcome) == []
    assert found(outcome, "operator-left-alone")["summary"].startswith(manager)
    assert (admin.policy(), admin.release()["revision"], admin.allowed()) == (policy, "1", ["example.com/nic", A10])


@pytest.mark.parametrize(
    ("kind", "api_version", "manager"),
    [("Subscription", "operators.coreos.com/v1alpha1", "OLM"), ("HelmChart", "helm.cattle.io/v1", "RKE2")],
)
def test_an_order_to_another_installer_is_enough_to_keep_helm_off(admin, kind, api_version, manager):
    admin.add_kind(kind, api_version, "Namespaced")
    admin.user.add(kind, "gpu-operator", spec={"name": "gpu-operator-certified", "targetNamespace": admin.namespace})
    outcome = admin.set_up(nodes=["gpu-1"])
    assert (ids(outcome), manager in told(found(outcome, "operator-left-alone"))) == (["operator-misconfigured"], True)
    assert (admin.release(), outcome["diffs"]) == (None, [])


def test_only_gpus_are_permitted_and_an_edit_in_between_is_kept(admin):
    others = {"nvidia.com/GA102_HIGH_DEFINITION_AUDIO_CONTROLLER": 2, "nvidia.com/GH100_H100_NVSWITCH": 4}
    others |= {"nvidia.com/22A3": 4, "nvidia.com/AD102GL_L40S": 1}
    admin.user.lab.play("operator", kubevirt=UNLISTED, nodes={"gpu-1": {"resources": others}})
    theirs = [NIC, {"pciVendorSelector": "15B3:101B", "resourceName": "example.com/theirs"}]
    pending = [{"spec": {"configuration": {"permittedHostDevices": {"pciHostDevices": theirs}}}}]

    class Overtaken(Cluster):
        def patch(self, kind, item, *more):
            if pending:
                admin.api.patch({**item, "kind": "KubeVirt"}, pending.pop())
            return super().patch(kind, item, *more)

    cluster = Overtaken({"kubeconfig": str(admin.user.kubeconfig)})
    wait_until_ready(cluster, parse({"nodes": ["gpu-1"]}), ChangeLog(False, print))
    assert admin.allowed() == ["example.com/nic", "example.com/theirs", "nvidia.com/AD102GL_L40S", A10]


def test_no_allow_list_is_made_where_there_is_none(admin):
    admin.user.lab.play("operator", kubevirt={"configuration": {"permittedHostDevices": None}})
    outcome = admin.set_up(nodes=["gpu-1"])
    assert (ids(outcome), ids(outcome, "info"), outcome["diffs"]) == ([], ["allow-list-absent"], [])


@pytest.mark.parametrize("version", ["v1beta1", "v1"])
def test_hyperconverged_gets_vgpus_and_keeps_a_disabled_entry(admin, version):
    disabled = {"pciDeviceSelector": "10DE:2236", "resourceName": A10, "disabled": True}
    spec = {"permittedHostDevices": {"pciHostDevices": [disabled]}}
    if version == "v1":
        spec = {"virtualization": spec, "featureGates": [{"name": "disableMDevConfiguration", "state": "Disabled"}]}
    admin.user.lab.play("operator", hyperconverged={"version": version, "spec": spec}, kubevirt=UNLISTED)
    assert ids(admin.set_up(mode="vgpu")) == []
    assert admin.allowed("mediatedDevices") == [A10_12Q]
    assert admin.set_up(mode="vgpu")["diffs"] == []
    assert "is disabled" in refused(admin, "device-not-permitted", nodes=["gpu-1"])["fix"]


def test_a_newer_hyperconverged_gets_its_field_and_not_the_deprecated_gate(admin):
    hco = {"version": "v1", "release": "1.19.0", "spec": {"virtualization": {"permittedHostDevices": {}}}}
    admin.user.lab.play("operator", hyperconverged=hco, kubevirt=UNLISTED)
    assert ids(admin.set_up(mode="vgpu")) == []
    spec = admin.api.list("HyperConverged")[0]["spec"]
    assert "featureGates" not in spec
    assert spec["virtualization"]["mediatedDevicesConfiguration"] == {"enabled": False}
    assert admin.allowed("mediatedDevices") == [A10_12Q]
    assert admin.set_up(mode="vgpu")["diffs"] == []


def test_kubevirts_own_vgpus_are_not_switched_off(admin):
    own = {"mediatedDevicesConfiguration": {"mediatedDeviceTypes": ["nvidia-594"]}}
    admin.user.lab.play("bare", kubevirt={"configuration": own})
    refused(admin, "mdevs-removed-by-kubevirt", mode="vgpu", nodes=["gpu-2"], vgpu_manager_image=MANAGER)


CRASHING = {"reason": "CrashLoopBackOff"}
NOT_BOUND = {**CRASHING, "log": "device not bound to 'vfio-pci'; device: 0000:18:00.0 driver: 'nvidia'"}


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ({"vfio-manager": {**CRASHING, "log": "echo: write error: Invalid argument"}}, ["iommu-off"]),
        ({"sandbox-validator": NOT_BOUND}, ["host-driver-blocks-vfio"]),
        ({"vfio-manager": {"reason": "ErrImagePull", "message": "manifest unknown"}}, ["operand-unhealthy"]),
        ({"vfio-manager": {**CRASHING, "log": "panic"}}, ["operand-unhealthy"]),
        # These may still clear.
        (
            {"vfio-manager": {"reason": "ErrImagePull", "message": "i/o timeout"}},
            ["operand-unhealthy", "setup-timed-out"],
        ),
        (
            {"vfio-manager": {"reason": "PodInitializing"}, "sandbox-validator": NOT_BOUND},
            ["host-driver-blocks-vfio", "setup-timed-out"],
        ),
    ],
)
def test_waiting_ends_at_once_only_on_what_cannot_clear(admin, operands, expected):
    admin.user.lab.play("operator", nodes={"gpu-1": {"operands": operands}})
    waits = "setup-timed-out" in expected
    assert ids(admin.set_up(nodes=["gpu-1"], setup_timeout=2 if waits else 120)) == expected
    assert any("gpu-1 waits for vfio-manager" in line for line in admin.said) == waits


def test_ready_operands_do_not_count_while_the_operator_rolls_out(admin):
    admin.user.lab.play("operator")
    admin.add_deployment({}, available=0)
    outcome = admin.set_up(nodes=["gpu-1"], setup_timeout=1)
    assert [str(item.subject) for item in errors(findings_in(outcome))] == [
        "deployment/gpu-operator/gpu-operator",
        "cluster",
    ]


KIND = {"provider": "kind://docker/kind/kind-worker"}


@pytest.mark.parametrize(
    ("settings", "values"), [({}, {}), ({"host_driver": True, "nodes": ["gpu-1"]}, {"driver": {"enabled": False}})]
)
def test_containers_need_no_kubevirt_and_no_sandbox(admin, settings, values):
    admin.user.lab.play("bare", kubevirt=None)
    outcome = admin.set_up(mode="container", **settings)
    assert (ids(outcome), outcome["device_name"], admin.release()["values"]) == ([], GPU, values)
    assert admin.set_up(mode="container", **settings)["diffs"] == []


def test_a_vm_node_goes_back_to_containers_only_when_idle(admin):
    admin.install({"sandboxWorkloads": {"enabled": True, "defaultWorkload": "vm-passthrough"}})
    assert "No node is labelled for container" in told(refused(admin, "setting-invalid", mode="container"))
    hold(admin, "gpu-1", A10)
    refused(admin, "gpus-in-use", mode="container", nodes=["gpu-1"])
    assert ids(admin.set_up(mode="container", nodes=["gpu-2"])) == []
    assert (admin.labels("gpu-2")[WORKLOAD], admin.release()["revision"]) == ("container", "1")


def test_a_release_on_kind_that_installs_a_driver_is_corrected_only_when_asked(admin):
    admin.user.lab.play("bare", nodes={"gpu-1": KIND})
    admin.install()
    assert "gpu_host_driver=true" in refused(admin, "operator-misconfigured", mode="container")["fix"]
    assert ids(admin.set_up(mode="container", host_driver=True)) == []
    assert admin.policy()["spec"]["driver"]["enabled"] is False


@pytest.mark.parametrize(
    ("toolkit", "expected"),
    [(False, ["runtime-handler-missing"]), (True, ["runtime-handler-missing", "setup-timed-out"])],
)
def test_a_missing_runtime_is_waited_for_only_while_the_toolkit_may_bring_it(admin, toolkit, expected):
    event = ["FailedCreatePodSandBox", 'no runtime for "nvidia" is configured']
    operands = {"container-toolkit": {"reason": "PodInitializing"}}
    operands["operator-validator"] = {"reason": "ContainerCreating", "event": event}
    spec = {"sandboxWorkloads": {"enabled": False}, "toolkit": {"enabled": toolkit}}
    admin.user.lab.play("operator", operator={"spec": spec}, nodes={"gpu-1": {"operands": operands}})
    assert ids(admin.set_up(mode="container", nodes=["gpu-1"], setup_timeout=2 if toolkit else 120)) == expected


def test_a_set_up_for_containers_gives_a_pods_fix_and_not_a_vms(admin):
    spec = {"sandboxWorkloads": {"enabled": False}}
    trouble = crashing("gpu-1", "operator-validator", "error: system not yet initialized")
    admin.user.lab.play("operator", operator={"spec": spec}, **trouble)
    outcome = admin.set_up(mode="container", nodes=["gpu-1"], setup_timeout=1)
    assert "driver pod" in found(outcome, "fabric-not-ready")["fix"]
