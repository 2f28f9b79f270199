"""Preflight on whole clusters: healthy ones, and the faults that are reported from the field."""

import copy

import pytest

from tests.helpers import A10, A10_12Q, IMAGE, found, ids, told
from tests.integration.changes import HCO_A10, T4, WORKLOAD, allowing, both, configured, crashing, hco, on, run_the_fix
from tests.integration.cluster_faults import FIXED_BY_A_COMMAND, FIXED_BY_HAND
from tests.lab import scenario
from tests.lab.objects import at, state

PCI = "spec.configuration.permittedHostDevices.pciHostDevices"


HEALTHY = {
    "upstream without the Operator": ("base", {}, "passthrough", A10),
    "upstream vGPU": ("base", {}, "vgpu", A10_12Q),
    "Operator passthrough": ("operator", {}, "passthrough", A10),
    "Operator vGPU": ("operator", {}, "vgpu", A10_12Q),
    "HyperConverged v1beta1": ("hyperconverged", {}, "passthrough", A10),
    "HyperConverged v1": (
        "operator",
        hco("v1", permittedHostDevices={"pciHostDevices": [HCO_A10]}),
        "passthrough",
        A10,
    ),
    "no allow-list at all": ("operator", configured(permittedHostDevices=None), "passthrough", A10),
    "vGPU under pciHostDevices": (
        "base",
        configured(
            permittedHostDevices={
                "mediatedDevices": None,
                "pciHostDevices": [{"pciVendorSelector": "10DE:2236", "resourceName": A10_12Q}],
            }
        ),
        "vgpu",
        A10_12Q,
    ),
    "the default workload, on an unlabelled node": (
        "operator",
        both(
            {"operator": {"spec": {"sandboxWorkloads": {"defaultWorkload": "vm-passthrough"}}}},
            on("gpu-1", labels={WORKLOAD: None}),
        ),
        "passthrough",
        A10,
    ),
    "virt-handler offers nvidia.com/gpu": (
        "base",
        both(allowing("nvidia.com/gpu"), on("gpu-1", resources={A10: None, "nvidia.com/gpu": 1})),
        "passthrough",
        "nvidia.com/gpu",
    ),
    "audio functions and NVSwitches beside the card": (
        "base",
        both(
            configured(permittedHostDevices=None),
            on(
                "gpu-1",
                resources={"nvidia.com/GH100_H100_NVSWITCH": 4, "nvidia.com/GA102_HIGH_DEFINITION_AUDIO_CONTROLLER": 2},
            ),
        ),
        "passthrough",
        A10,
    ),
    "the Operator serves only containers, on another node": (
        "base",
        {"operator": {"spec": {}}, "nodes": {"gpu-3": {"cards": {"container": "nvidia.com/gpu"}}}},
        "passthrough",
        A10,
    ),
}


@pytest.mark.parametrize("case", HEALTHY)
def test_a_healthy_cluster_gives_no_finding(lab, user, case):
    name, changes, mode, device = HEALTHY[case]
    lab.play(name, **changes)
    result = user.preflight(mode=mode, image=IMAGE)
    assert (result["verdict"], result["findings"], result["device_name"]) == ("pass", [], device)


def diagnosed(lab, user, case):
    name, changes, settings, expected, quoted, fix = case
    lab.play(name, **copy.deepcopy(changes))
    result = user.preflight(**settings)
    assert ids(result) == expected
    assert result["verdict"] == ("inconclusive" if expected[0] in ("gpus-busy", "device-ambiguous") else "fail")
    assert quoted in told(result["findings"][0])
    assert fix in result["findings"][0]["fix"]
    return result


@pytest.mark.parametrize("case", FIXED_BY_HAND)
def test_a_fault_gets_its_cause_and_its_fix(lab, user, case):
    diagnosed(lab, user, FIXED_BY_HAND[case])


@pytest.mark.parametrize("case", FIXED_BY_A_COMMAND)
def test_the_printed_command_mends_the_cluster_and_keeps_what_was_there(lab, user, case):
    result = diagnosed(lab, user, FIXED_BY_A_COMMAND[case])
    before = lab.api.list("KubeVirt")[0]

    for finding_id in ids(result):
        run_the_fix(user, found(result, finding_id))

    assert ids(user.preflight(**FIXED_BY_A_COMMAND[case][2])) == []
    after = lab.api.list("KubeVirt")[0]
    for path in (PCI, "spec.configuration.developerConfiguration.featureGates"):
        kept = [entry for entry in at(before, path, []) if "nvidia.com/2236" not in str(entry)]  # renamed on purpose
        assert all(entry in at(after, path) for entry in kept)


def test_a_user_who_cannot_read_hyperconverged_is_still_sent_there(lab, user):
    lab.play("operator", **hco("v1beta1", permittedHostDevices={"pciHostDevices": [T4]}))
    user.become_editor()
    item = found(user.preflight(device_name=A10), "device-not-permitted")

    user.log_in("admin")
    run_the_fix(user, item)
    assert user.preflight()["verdict"] == "pass"


@pytest.mark.parametrize(
    ("name", "changes", "settings", "warning"),
    [
        ("base", configured(developerConfiguration={"memoryOvercommit": 150}), {}, "memory-overcommit"),
        (
            "base",
            {"kubevirt": {"conditions": [state("Available", True), state("Degraded", True)]}},
            {},
            "kubevirt-unhealthy",
        ),
        (
            "hyperconverged",
            {"hyperconverged": {"conditions": [state("Degraded", True, "CDIDegraded")]}},
            {},
            "hyperconverged-unhealthy",
        ),
        ("operator", {"operator": {"state": "notReady"}}, {}, "operator-not-ready"),
        ("base", {}, {"mode": "vgpu", "device_name": A10, "image": IMAGE}, "device-mode-mismatch"),
    ],
)
def test_what_does_not_stop_the_run_is_a_warning(lab, user, name, changes, settings, warning):
    lab.play(name, **changes)
    result = user.preflight(**settings)
    assert (result["verdict"], ids(result, "warning")) == ("pass", [warning])


def test_a_sick_node_stops_only_a_run_that_needs_it(lab, user):
    twin = scenario.load("operator")["nodes"]["gpu-1"]
    lab.play("operator", **both(on("gpu-3", **twin), crashing("gpu-3", "vfio-manager", "fatal: no")))

    anywhere = user.preflight()
    assert (anywhere["verdict"], anywhere["nodes"], ids(anywhere, "warning")) == (
        "pass",
        ["gpu-1"],
        ["operand-unhealthy"],
    )
    assert ids(user.preflight(node="gpu-3"))[0] == "operand-unhealthy"


def test_each_node_that_is_ruled_out_is_explained(lab, user):
    lab.play("busy", nodes={"gpu-3": {"resources": {A10: 1}}, "gpu-4": {"resources": {A10: 1}, "cordoned": True}})
    result = user.preflight()
    assert result["nodes"] == ["gpu-3"]
    assert [line.split(":")[0] for line in found(result, "node-ruled-out")["evidence"]] == ["gpu-1", "gpu-4"]


def test_the_iommu_is_reported_only_as_far_as_it_is_known(lab, user):
    assert [row["iommu"] for row in user.preflight()["inventory"]] == ["on", "unknown"]
    lab.play(**on("gpu-1", resources={A10: None}))
    assert ids(user.preflight(), "info") == ["iommu-unknown"]


def test_the_importer_warning_has_a_command_that_clears_it(lab, user):
    lab.play(storage={"volumeBindingMode": "WaitForFirstConsumer"})
    result = user.preflight()
    assert (result["verdict"], ids(result, "warning")) == ("pass", ["importer-cannot-reach-node"])

    run_the_fix(user, result["findings"][0])

    assert user.preflight()["findings"] == []
    assert user.stress(image=None, duration=1)["verdict"] == "pass"
