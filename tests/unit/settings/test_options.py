"""A module's refusals name its own options, and it offers nothing that it always refuses."""

import re
from dataclasses import asdict, replace

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._evidence import baseline_file
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import FindingsError
from ansible_collections.gpuproof.core.plugins.module_utils._operations.analyze import analyze
from ansible_collections.gpuproof.core.plugins.module_utils._operations.collect import collect
from ansible_collections.gpuproof.core.plugins.module_utils._operations.errors import task_result
from ansible_collections.gpuproof.core.plugins.module_utils._operations.launch import render_offline
from ansible_collections.gpuproof.core.plugins.module_utils._operator_setup import prerequisites
from ansible_collections.gpuproof.core.plugins.module_utils._preflight import listed_nodes
from ansible_collections.gpuproof.core.plugins.module_utils._settings import needs
from ansible_collections.gpuproof.core.plugins.module_utils._settings.argspec import (
    LEFT_OUT,
    MODULE_SETTINGS,
    argument_spec,
    module_documentation,
)
from ansible_collections.gpuproof.core.plugins.module_utils._settings.option_descriptions import DESCRIPTIONS
from ansible_collections.gpuproof.core.plugins.module_utils._settings.options import refusals
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse, parse_options

VM = {"device_name": "nvidia.com/GA102GL_A10", "owner": "ada"}
UUID = "GPU-11111111-2222-3333-4444-555555555555"
# A name with the prefix that is not a module's.
VARIABLE = re.compile(rf"\bgpu_(?!(?:{'|'.join(name.removeprefix('gpu_') for name in MODULE_SETTINGS)})\b(?!\.yml))\w+")


def collected(settings):
    return collect(None, settings, print, finish=False)


@pytest.mark.parametrize(
    ("module", "given", "step", "words"),
    [
        ("gpu_collect", {"quarantine": True}, collected, "{p}quarantine is for fleets, and {p}fleet_id names none."),
        ("gpu_analyze", {}, analyze, "{p}logs must name a file"),
        ("kubevirt_gpu_vm", {**VM, "nvswitches": True}, render_offline, "{p}nvswitches must name the resource"),
        ("kubevirt_gpu_vm", {"image": "a:b@c/d"}, render_offline, "(use {p}image_pull_secret or {p}disk_secret)."),
        ("kubevirt_gpu_vm", {"disk_url": "ftp://a"}, render_offline, "without a password (use {p}disk_secret), and"),
        ("kubevirt_gpu_vm", {"image_pull_secret": "a"}, render_offline, "with which the node pulls {p}image."),
        ("kubevirt_gpu_vm", {**VM, "vm_patch": {"spec": {"template": None}}}, render_offline, "as {p}count says."),
        (
            "kubevirt_gpu_vm",
            {**VM, "mode": "container", "pod_patch": {"spec": {"restartPolicy": "Always"}}},
            render_offline,
            "{p}pod_patch must leave the restartPolicy",
        ),
        (
            "kubevirt_gpu_vm",
            {**VM, "device_name": "vfio.gpu.nvidia.com", "cards": [UUID]},
            render_offline,
            "{p}cards must have its PCI address and {p}node its node.",
        ),
        ("gpu_preflight", {"node": "a", "nodes": ["b"]}, listed_nodes.pinned, "Add the node to {p}nodes, or"),
        ("gpu_preflight", {"baseline": "absent"}, baseline_file.for_launch, "{p}baseline names absent, which"),
        ("gpu_setup", {"vgpu_config": "A10-12Q"}, prerequisites.check_settings, "{p}vgpu_config needs {p}mode=vgpu."),
    ],
)
def test_a_refusal_names_what_the_user_wrote(module, given, step, words):
    of_a_task = task_result(lambda: step(parse_options(module, given)))["msg"]
    of_the_role = task_result(lambda: step(parse_options(module, given, "gpu_")))["msg"]

    assert words.format(p="") in of_a_task
    assert VARIABLE.findall(of_a_task) == []
    assert "In a task" not in of_a_task
    assert words.format(p="gpu_") in of_the_role


@pytest.mark.parametrize(
    ("module", "ending"), [("gpu_golden_image", "without a login."), ("gpu_prepare", "a login (use disk_secret).")]
)
def test_a_refusal_advises_no_option_that_the_module_lacks(module, ending):
    with pytest.raises(FindingsError) as refusal:
        parse_options(module, {"disk_registry": "a:b@c/d"})

    assert refusal.value.findings[0].summary.endswith(ending)


def test_the_prefix_outlives_a_copy_and_is_not_among_the_values():
    options = parse_options("gpu_list", {})

    assert replace(options, count=2).prefix == ""
    assert asdict(options) == asdict(parse({}))


def test_a_task_that_writes_a_variables_name_is_told_the_options():
    def step():
        raise FindingsError(*refusals(argument_spec("gpu_host"), {"gpu_count": 2}))

    assert task_result(step)["msg"].endswith("write count for gpu_count.")


@pytest.mark.parametrize(("module", "name"), [(module, name) for module in LEFT_OUT for name in LEFT_OUT[module]])
def test_a_setting_that_a_module_could_only_refuse_is_no_option_and_the_refusal_says_what_to_do(module, name):
    (refusal,) = refusals(argument_spec(module), {name: "a"}, module=module)

    assert refusal.summary == f"There is no option {name}."
    assert refusal.fix.lines() == [LEFT_OUT[module][name]]


def test_an_image_is_prepared_only_for_vms():
    assert argument_spec("gpu_prepare")["mode"]["choices"] == ["passthrough", "vgpu"]
    assert module_documentation("gpu_prepare")["mode"]["choices"] == ["passthrough", "vgpu"]


@pytest.mark.parametrize(
    ("given", "summary"),
    [
        ({"disk_pvc": "rhel9"}, "A container disk cannot be built from gpu_disk_pvc."),
        ({"disk_datasource": "os-images/rhel9"}, "A container disk cannot be built from gpu_disk_datasource."),
        ({"disk_url": "https://a.example/rhel9.qcow2"}, "A container disk cannot be built from gpu_disk_url."),
        ({"subscription_secret": "rhsm"}, "where gpu_subscription_secret cannot be read."),
        ({"golden_datasource": "a", "mode": "container"}, "and gpu_mode=container has no VM."),
        (
            {"golden_datasource": "a", "image": "b", "image_pull_secret": "c"},
            "cannot import with gpu_image_pull_secret",
        ),
    ],
)
def test_the_role_refuses_what_the_modules_of_a_golden_image_do_not_take(given, summary):
    (refusal,) = needs.of_a_golden_image(parse(given))

    assert summary in refusal.summary


@pytest.mark.parametrize("given", [{"disk_pvc": "rhel9"}, {"golden_state": "absent", "mode": "container"}])
def test_the_role_lets_the_cluster_have_what_it_can_use(given):
    assert needs.of_a_golden_image(parse({"golden_datasource": "a", **given})) == []


@pytest.mark.parametrize("given", [{"cards": [UUID]}, {"load_vms": 2}, {"count": 2}, {"restarts": 1}])
def test_the_role_refuses_what_a_fleet_cannot_do(given):
    with pytest.raises(FindingsError) as refusal:
        parse(given, fleet=True)

    assert refusal.value.findings[0].subject.name == f"gpu_{next(iter(given))}"


@pytest.mark.parametrize("module", MODULE_SETTINGS)
def test_a_modules_documentation_speaks_of_no_variable_role_or_playbook(module):
    descriptions = [entry["description"] for entry in module_documentation(module).values()]

    assert [text for text in descriptions if VARIABLE.search(text) or re.search(r"\b(role|playbook)", text)] == []
    assert set(DESCRIPTIONS.get(module, {})) <= set(MODULE_SETTINGS[module])
