"""A finding's parts stay data until it is printed, so the user's names are never mistaken for our words."""

import re
from dataclasses import replace

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._findings.catalogue.index import CATALOGUE, SECTIONS
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import (
    Finding,
    FindingsError,
    finding,
    printed,
)
from ansible_collections.gpuproof.core.plugins.module_utils._findings.fix import Fix
from ansible_collections.gpuproof.core.plugins.module_utils._findings.log_patterns.any_log import EVERYTHING
from ansible_collections.gpuproof.core.plugins.module_utils._findings.log_patterns.layers import driver_pod
from ansible_collections.gpuproof.core.plugins.module_utils._findings.log_patterns.matching import Match
from ansible_collections.gpuproof.core.plugins.module_utils._findings.log_patterns.signatures import finding_of
from ansible_collections.gpuproof.core.plugins.module_utils._findings.subject import CLUSTER, GUEST, Subject
from ansible_collections.gpuproof.core.plugins.module_utils._judge.proof import missing_proof
from ansible_collections.gpuproof.core.plugins.module_utils._judge.subjects import about_gpu
from ansible_collections.gpuproof.core.plugins.module_utils._model.run import Run
from ansible_collections.gpuproof.core.plugins.module_utils._model.snapshot import Snapshot
from ansible_collections.gpuproof.core.plugins.module_utils._operations import fleet_runner
from ansible_collections.gpuproof.core.plugins.module_utils._operations.errors import task_result
from ansible_collections.gpuproof.core.plugins.module_utils._preflight.checks import check
from ansible_collections.gpuproof.core.plugins.module_utils._protocol.summary import Gpu, Summary
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse

EVERY_FINDING = [finding(finding_id, CLUSTER) for finding_id in CATALOGUE]


def test_a_namespace_called_guest_keeps_its_name():
    snapshot = Snapshot("guest", "admin", namespace_state="Missing")

    findings = check(snapshot, parse({"mode": "container", "namespace": "guest"})).findings

    (missing,) = (item for item in printed(findings) if item["id"] == "namespace-unusable")
    assert missing["summary"].startswith("The namespace guest does not exist")
    assert missing["fix"].endswith("kubectl create namespace guest")


@pytest.mark.parametrize("mode", ["container", "host"])
@pytest.mark.parametrize("name", ["guest", "VM", "the VM needs", "gpu_vm_patch", "{guest}"])
def test_only_the_catalogues_own_words_change(mode, name):
    item = finding("vm-stopped", Subject("run", name), f"It belongs to {name}.", [name], f"Ask {name}.")
    assert printed([item], mode) == printed([item])


@pytest.mark.parametrize(("mode", "word"), [("passthrough", "guest"), ("container", "container"), ("host", "host")])
def test_the_catalogue_speaks_of_what_the_agent_runs_in(mode, word):
    (item,) = printed([finding("guest-restarted", GUEST)], mode)
    assert item["subject"] == word
    assert word in item["summary"]


@pytest.mark.parametrize("mode", ["container", "host"])
def test_what_an_agent_finds_outside_a_vm_names_no_guest(mode):
    # Only a VM's agent downloads anything.
    ids = [entry.id for entry in SECTIONS["The guest and its GPUs"] if entry.id != "download-failed"]
    texts = [f"{item['summary']} {item['fix']}" for item in printed([finding(name, GUEST) for name in ids], mode)]
    run = Run.new(parse({"mode": mode, "duration": 60}), "team", "admin")
    texts += [gap for summary in (None, Summary()) for gap in missing_proof(run, summary, None, 0)]

    assert [text for text in texts if re.search(r"\bguest\b|gpu_vm_patch", text)] == []


@pytest.mark.parametrize(("finding_id", "fix"), driver_pod.DRIVER_POD_FIXES.items())
def test_the_fix_for_a_pod_keeps_the_settings_of_the_operators_driver(finding_id, fix):
    (item,) = printed([finding(finding_id, CLUSTER, fix=fix)], "container")
    assert item["fix"] == fix


@pytest.mark.parametrize("mode", ["passthrough", "container", "host"])
def test_the_fix_for_a_message_is_kept_wherever_the_run_is_unless_it_is_for_a_guest(mode):
    for pattern in (pattern for pattern in EVERYTHING.patterns if pattern.fix):
        (item,) = printed([finding_of(Match(pattern.finding_id, "the line", pattern), GUEST)], mode)
        assert (item["fix"] == pattern.fix) == (mode == "passthrough" or not pattern.fix_is_for_a_guest), pattern.fix


def test_a_fleets_pod_that_left_no_evidence_gets_a_pods_fix():
    run = Run.new(parse({"mode": "container"}), "team", "admin")
    (item,) = fleet_runner._without_evidence(run, [finding("log-unread", GUEST)])["findings"]
    assert item["fix"].startswith("A pod may not read the kernel log")


@pytest.mark.parametrize("mode", ["passthrough", "container", "host"])
def test_every_text_of_the_catalogue_is_filled_in(mode):
    for item in printed(EVERY_FINDING, mode):
        assert "{" not in item["summary"] + item["fix"]


@pytest.mark.parametrize(
    ("path", "gpus"),
    [
        ("cluster", ()),
        ("nvidia.com/gpu", ()),
        ("vm/gpu/1", ()),
        ("/var/log/", ()),
        ("burn.log: gpu/0", (0,)),
        ("gpu/0,12", (0, 12)),
        ("node/gpu/gpu/3", (3,)),
    ],
)
def test_a_stored_subject_is_printed_as_it_was(path, gpus):
    subject = Subject.parse(path)
    assert (str(subject), subject.gpus) == (path, gpus)


def test_only_kubectl_commands_are_pointed_at_the_cluster():
    fix = Fix("kubectl can do it:", ["kubectl get pods", "helm list", "echo kubectl get"])
    assert fix.lines(["--context=a b"]) == [
        "kubectl can do it:",
        "kubectl '--context=a b' get pods",
        "helm list",
        "echo kubectl get",
    ]


def test_a_stored_finding_about_a_gpu_takes_another_number():
    stored = about_gpu(Gpu(0, name="GPU 0"), "too-hot", "reached 95 C", []).stored()
    moved = replace(Finding.from_dict(stored), subject=Subject("node", "a", (3,)), node="a")
    assert moved.summary == "a: GPU 3 (GPU 0) reached 95 C."


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        (finding("setting-invalid", Subject("setting", "gpu_count")), "no gpu_ in front: write count for gpu_count."),
        (finding("run-settings-differ", CLUSTER), " In a task, a setting has no gpu_ in front."),
        (finding("wrong-results", CLUSTER, fix="Replace the card."), " Fix: Replace the card."),
    ],
)
def test_a_failed_task_says_how_its_options_differ_from_the_variables(error, ending):
    def step():
        raise FindingsError(error)

    assert task_result(step)["msg"].endswith(ending)


def test_no_fix_only_points_at_the_evidence():
    fixes = [item["fix"] for mode in ("passthrough", "container", "host") for item in printed(EVERY_FINDING, mode)]
    assert [fix for fix in fixes if re.match(r"(Correct|Remove) (it\b|its\b|what|the (cause|reason))", fix)] == []
