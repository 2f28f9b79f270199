"""What is said of a guest's set-up before anything is launched."""

import json

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._evidence import baseline_file
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import FindingsError
from ansible_collections.gpuproof.core.plugins.module_utils._manifests import preparation
from ansible_collections.gpuproof.core.plugins.module_utils._model.recorded_settings import differences, recorded
from ansible_collections.gpuproof.core.plugins.module_utils._model.run import Run
from ansible_collections.gpuproof.core.plugins.module_utils._operations.errors import task_result
from ansible_collections.gpuproof.core.plugins.module_utils._operations.golden_image import write_build_context
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse

from tests.helpers import IMAGE, ROOT, V100, found, ids, offering, told
from tests.in_memory import preflight_in_memory

PREFERENCE = {"instancetype.kubevirt.io/default-preference": "rhel.9"}


def preflight(changes=None, **settings):
    return preflight_in_memory("base", changes or {}, settings)


def data_source(name, labels=None):
    metadata = {"name": name, "namespace": "test", "labels": labels or {}}
    return {"objects": [{"kind": "DataSource", "metadata": metadata, "spec": {"source": {"pvc": {"name": "disk"}}}}]}


@pytest.mark.parametrize(
    ("changes", "settings"),
    [
        (data_source("rhel9"), {"disk_datasource": "rhel9"}),
        (data_source("standard", PREFERENCE), {"disk_datasource": "standard"}),
        ({}, {"disk_registry": "registry.redhat.io/rhel9/rhel-guest-image:latest"}),
        ({}, {"disk_url": "https://example.com/hunter2/rhel-9.6-x86_64-kvm.qcow2?key=hunter2"}),
    ],
)
def test_rhel_without_packages_gets_a_warning_and_the_command_for_a_secret(changes, settings):
    result = preflight(changes, **settings)
    assert (result["verdict"], ids(result, "warning")) == ("pass", ["subscription-missing"])
    assert "kubectl create secret generic rhsm -n test" in found(result, "subscription-missing")["fix"]
    assert "hunter2" not in told(found(result, "subscription-missing"))


@pytest.mark.parametrize(
    ("name", "settings", "errors"),
    [
        ("fedora", {}, []),
        ("rhel9", {"package_mirror": "https://mirror.example"}, []),
        ("rhel9", {"guest_setup_script": "true"}, []),
        ("rhel9", {"subscription_secret": "misspelt"}, ["secret-missing"]),
    ],
)
def test_no_warning_is_given_where_packages_may_come(name, settings, errors):
    result = preflight(data_source(name), disk_datasource=name, **settings)
    assert (ids(result), ids(result, "warning")) == (errors, [])


@pytest.mark.parametrize(
    ("cluster", "settings", "fix"),
    [
        ({}, {"driver_version": "580"}, "gpu_driver_version=595"),
        (offering("nvidia.com/card", "1DB4"), {}, "gpu_disk_registry=quay.io/containerdisks/debian:12"),
        (offering(V100, "1DB4"), {"disk_registry": IMAGE, "driver_module": "open"}, "set it to proprietary"),
        (offering("nvidia.com/card", "2901"), {"driver_module": "proprietary"}, "set it to open"),
    ],
)
def test_a_driver_that_cannot_exist_is_refused(cluster, settings, fix):
    result = preflight(cluster, **settings)
    assert ids(result) == ["combination-unsupported"]
    assert fix in result["findings"][0]["fix"]


def golden_image(driver):
    manifest = preparation.data_source("golden", Run.new(parse({}), "test", "me"), driver)
    return {"objects": [manifest]}


@pytest.mark.parametrize(
    ("driver", "pci_id", "settings", "fix"),
    [
        ("open 595.45.04", "1DB4", {}, "gpu_driver_version=580 and gpu_driver_module=proprietary"),
        ("proprietary 580.126.09", "2901", {}, "gpu_driver_version=595 and gpu_driver_module=open"),
        ("open 595.45.04", "2330", {"driver_version": "610"}, "start from a disk that has none"),
        ("open 595.45.04", "2330", {"driver_version": "595"}, None),
        ("proprietary 580.126.09", "1DB4", {}, None),
        ("", "1DB4", {}, None),
    ],
)
def test_a_golden_image_is_refused_for_a_card_or_a_version_that_its_driver_is_not(driver, pci_id, settings, fix):
    cluster = {**offering("nvidia.com/card", pci_id), **golden_image(driver)}
    result = preflight(cluster, disk_datasource="golden", **settings)
    assert ids(result) == (["combination-unsupported"] if fix else [])
    assert not fix or fix in result["findings"][0]["fix"]


def test_an_old_card_is_not_sent_to_debian_13_for_gpu_burn():
    refusal = found(preflight(offering(V100, "1DB4"), tool="gpu-burn"), "combination-unsupported")
    assert refusal["fix"] == "Use gpu_tool=builtin, or gpu_tool_url with gpu_tool_sha256."


def test_the_disk_that_is_advised_for_an_old_card_is_accepted():
    result = preflight(offering("nvidia.com/card", "1DB4"), disk_registry="quay.io/containerdisks/debian:12")
    assert result["findings"] == []


@pytest.mark.parametrize(("settings", "warnings"), [({}, ["tool-untuned"]), ({"tool": "builtin"}, [])])
def test_debians_gpu_burn_is_not_advised_for_blackwell(settings, warnings):
    assert ids(preflight(offering("nvidia.com/card", "2901"), **settings), "warning") == warnings


@pytest.mark.parametrize(
    ("settings", "errors"),
    [
        ({"driver_version": "595"}, []),
        ({"driver_version": "580"}, ["combination-unsupported"]),
    ],
)
def test_a_container_disk_that_cannot_be_built_is_refused(tmp_path, settings, errors):
    result = task_result(lambda: write_build_context(parse({"build_dir": str(tmp_path), **settings}), False))
    assert (ids(result), (tmp_path / "Containerfile").exists()) == (errors, not errors)


def test_a_run_that_may_change_its_tool_is_not_the_run_of_a_command_that_names_it():
    unnamed = parse({})
    named = parse({"tool": "gpu-burn"})
    assert differences(recorded(unnamed), named) == ["gpu_tool: the run may use builtin, and you asked for gpu-burn"]
    assert differences(recorded(named), unnamed) == differences(recorded(unnamed), unnamed) == []


def test_a_baseline_of_the_burner_suits_a_run_that_may_turn_to_it(tmp_path):
    result = json.loads((ROOT / "tests/releases/0.1.0/result-pass.json").read_text())
    result["run"]["tool"] = "builtin"
    file = tmp_path / "result.json"
    file.write_text(json.dumps(result))
    assert baseline_file.for_launch(parse({"baseline": str(file)}))["settings"]["tool"] == "builtin"
    with pytest.raises(FindingsError):
        baseline_file.for_launch(parse({"baseline": str(file), "tool": "gpu-burn"}))
