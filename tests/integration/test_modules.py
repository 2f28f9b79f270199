"""The modules, used on their own."""

import json

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._model.run import Run
from ansible_collections.gpuproof.core.plugins.module_utils._operations import launch
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse

from tests.helpers import A10, A10_12Q, IMAGE, found, ids, told
from tests.lab.crds import UPSTREAM

pytestmark = pytest.mark.kubevirt

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAo someone@example.com"


def expect(*conditions):
    return {"ansible.builtin.assert": {"that": list(conditions)}}


def test_credentials_are_set_once_for_the_action_group_and_rendering_needs_none(lab, user):
    # A mapping, whose every value kubernetes.core takes for a secret: none may be blanked out of a result.
    kubeconfig = json.loads(user.kubeconfig.read_text().replace('"lab"', '"nvidia"'))
    user.kubeconfig = user.folder / "absent"
    vm = {
        "gpuproof.core.kubevirt_gpu_vm": {
            "device_name": "{{ checked.device_name }}",
            "image": IMAGE,
            "sample_interval": 1,
        }
    }
    rendered = {"gpuproof.core.kubevirt_gpu_vm": {"state": "rendered", "device_name": A10, "kubeconfig": "absent"}}
    gone = {"gpuproof.core.kubevirt_gpu_vm": {"state": "absent"}}
    tasks = [
        {**rendered, "register": "rendered"},
        expect("rendered is not changed", "rendered.manifests | map(attribute='kind') == ['Secret', 'VirtualMachine']"),
        {"gpuproof.core.gpu_preflight": {}, "register": "checked"},
        {**vm, "check_mode": True, "register": "planned"},
        {**vm, "register": "created"},
        {**vm, "register": "again"},
        {"gpuproof.core.gpu_collect": {"observe": 1}, "register": "collected"},
        {**gone, "register": "removed"},
        expect("planned is changed", "created is changed", "again is not changed", "removed is changed"),
        expect("collected.verdict == 'pass'", f"checked.namespace == '{user.namespace}'"),
    ]

    played = user.play_tasks(tasks, "-v", module_defaults={"group/gpuproof.core.gpu": {"kubeconfig": kubeconfig}})

    assert played.status == 0
    assert lab.plane.tokens["admin"] not in played.output
    assert user.has_nothing_left()


def test_the_role_under_roles_takes_credentials_from_the_play_and_sets_its_fact(lab, user):
    user.kubeconfig = user.folder / "absent"
    environment = {
        "K8S_AUTH_HOST": lab.plane.url,
        "K8S_AUTH_API_KEY": lab.plane.tokens["colleague"],
        "K8S_AUTH_SSL_CA_CERT": str(lab.plane.certificate),
    }
    lab.play(guest={"journal": [{"SYSLOG_IDENTIFIER": "nvidia", "MESSAGE": "\x1b[2J{{ 6 * 7 }}"}]})
    variables = {
        "gpu_image": IMAGE,
        "gpu_duration": "{{ 1 + 1 }}",
        "gpu_namespace": user.namespace,
        "gpu_ssh_keys": [KEY],
    }
    tasks = [expect("gpu_compute_result.verdict == 'pass'", "gpu_compute_result.run.owner == 'colleague'")]

    played = user.play_tasks(tasks, roles=[{"role": "gpuproof.core.gpu_compute", **variables}], environment=environment)

    assert played.status == 0
    assert any(line.endswith("nvidia: {{ 6 * 7 }}") for line in played.result["journal"])


@pytest.mark.skipif(not UPSTREAM.exists(), reason="the upstream schemas are not beside the project")
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"image": IMAGE, "image_pull_secret": "pull", "count": 8, "node": "gpu-1", "ssh_keys": [KEY]},
        {"mode": "vgpu", "device_name": A10_12Q, "count": 2, "license_secret": "token"},
        {"mode": "vgpu", "device_name": A10_12Q, "count": 2, "vgpu_display": True},
        {"disk_registry": IMAGE, "disk_secret": "login", "storage_class": "fast", "disk_size": "60Gi"},
        {"disk_url": "https://images.example.com/guest.qcow2", "disk_secret": "login"},
        {"disk_pvc": "images/golden", "node_selector": {"zone": "a"}},
        {"disk_datasource": "fedora", "tolerations": [{"key": "dedicated", "value": "ml", "effect": "NoExecute"}]},
    ],
)
def test_upstream_schemas_accept_every_rendered_object(lab, user, settings):
    parsed = parse({"device_name": A10, **settings})
    secret, vm = launch.render(Run.new(parsed, user.namespace, "admin"), parsed)
    metadata = {"name": "copy", "namespace": user.namespace}
    derived = [{"kind": "VirtualMachineInstance", "metadata": metadata, "spec": vm["spec"]["template"]["spec"]}]
    derived += [
        {"kind": "DataVolume", "metadata": metadata, "spec": disk["spec"]}
        for disk in vm["spec"].get("dataVolumeTemplates", [])
    ]
    for item in (secret, vm, *derived):
        assert lab.api.create(item, fieldValidation="Strict", dryRun="All")["kind"] == item["kind"]


@pytest.mark.parametrize("check_mode", [False, True])
@pytest.mark.parametrize(
    ("patch", "complaint"),
    [
        ({"spec": {"running": True}}, "mutually exclusive"),
        pytest.param(
            {"spec": {"runStratgey": "Once"}},
            'unknown field "spec.runStratgey"',
            marks=pytest.mark.skipif(not UPSTREAM.exists(), reason="takes the upstream schema"),
        ),
    ],
)
def test_a_patch_that_the_server_refuses_costs_nothing(lab, user, patch, complaint, check_mode):
    lab.hold_pods()
    before = user.launch()["run"]["id"]

    result = user.launch(vm_patch=patch, replace=True, check_mode=check_mode)

    assert ids(result) == ["vm-rejected"]
    assert complaint in told(found(result, "vm-rejected"))
    assert user.vm()["metadata"]["labels"]["gpuproof.io/run-id"] == before


def test_wait_ends_with_the_load_or_with_its_cause_or_at_its_timeout(lab, user):
    lab.play(disks={"import_seconds": 600})
    options = {
        "loaded": {"image": IMAGE},
        "refused": {"image": IMAGE, "device_name": "nvidia.com/absent", "wait_timeout": 3600},
        "late": {"wait_timeout": 1},
    }
    common = {"device_name": A10, "sample_interval": 1, "wait": True}
    tasks = [
        {"gpuproof.core.kubevirt_gpu_vm": {**common, "name": name, **own}, "register": name, "ignore_errors": True}
        for name, own in options.items()
    ]
    save = {"content": "{{ [loaded, refused, late] | to_json }}", "dest": str(user.folder / "returned.json")}

    user.play_tasks([*tasks, {"ansible.builtin.copy": save}])

    loaded, refused, late = json.loads((user.folder / "returned.json").read_text())
    assert (loaded["failed"], loaded["changed"]) == (False, True)
    assert (loaded["run"]["state"], loaded["run"]["node"]) == ("running", "gpu-1")
    assert (refused["failed"], ids(refused), bool(user.vm("refused"))) == (True, ["device-not-permitted"], True)
    assert (late["failed"], ids(late)) == (True, ["stage-timeout"])
    assert "wait_timeout" in found(late, "stage-timeout")["fix"]

    # A wait leaves no verdict behind, even when it has timed out.
    assert user.collect(name="loaded", observe=1)["verdict"] == "pass"
    lab.scenario["disks"]["import_seconds"] = 0
    assert user.collect(name="late", observe=1)["verdict"] == "pass"


def test_a_refusal_names_the_roles_variable_and_then_a_later_tasks_option(lab, user):
    role = {"ansible.builtin.include_role": {"name": "gpuproof.core.gpu_compute", "tasks_from": "collect"}}
    tasks = [
        {"block": [{**role, "vars": {"gpu_quarantine": True}}], "rescue": [expect("true")]},
        {"gpuproof.core.gpu_collect": {"quarantine": True}, "register": "collected", "ignore_errors": True},
        {"gpuproof.core.gpu_golden_image": {"disk_pvc": "rhel9"}, "register": "built", "ignore_errors": True},
        expect("collected.msg.startswith('quarantine is for fleets, and fleet_id names none.')"),
        expect("'Use the gpu_prepare module' in built.msg"),
    ]

    played = user.play_tasks(tasks)

    assert played.status == 0
    assert "gpu_quarantine is for fleets, and gpu_fleet_id names none." in told(found(played.result, "setting-invalid"))


@pytest.mark.parametrize(
    ("playbook", "settings", "words"),
    [
        ("gpu_analyze", {}, "gpu_logs must name a file"),
        ("gpu_golden_image", {"disk_pvc": "rhel9"}, "Add -e gpu_golden_datasource=NAME"),
        ("gpu_golden_image", {"golden_datasource": "golden", "mode": "container"}, "gpu_mode=container has no VM"),
    ],
)
def test_the_role_refuses_what_its_module_could_not_word(lab, user, playbook, settings, words):
    played = user.play(playbook, **settings)

    assert played.status != 0
    assert words in played.output


def test_the_role_removes_a_golden_image_whatever_the_mode(lab, user):
    played = user.play("gpu_golden_image", golden_datasource="golden", golden_state="absent", mode="container")

    assert played.status == 0
