"""Findings speak of a pod or a host where there is no VM, and leave the user's names alone."""

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import finding
from ansible_collections.gpuproof.core.plugins.module_utils._findings.wording import in_terms_of
from ansible_collections.gpuproof.core.plugins.module_utils._model.snapshot import Snapshot
from ansible_collections.gpuproof.core.plugins.module_utils._preflight.checks import check
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse


def test_a_namespace_called_guest_keeps_its_name():
    snapshot = Snapshot("guest", "admin", namespace_state="Missing")

    findings = check(snapshot, parse({"mode": "container", "namespace": "guest"})).findings

    (missing,) = (item for item in findings if item["id"] == "namespace-unusable")
    assert missing["summary"].startswith("The namespace guest does not exist")
    assert missing["fix"].endswith("kubectl create namespace guest")


@pytest.mark.parametrize("mode", ["container", "host"])
@pytest.mark.parametrize("name", ["guest", "VM", "the VM needs", "gpu_vm_patch"])
def test_only_the_catalogues_own_words_change(mode, name):
    item = finding("vm-stopped", f"run/{name}", f"It belongs to {name}.", [name], f"Ask {name}.")
    assert in_terms_of(mode, [item]) == [item]


@pytest.mark.parametrize(("mode", "word"), [("passthrough", "guest"), ("container", "container"), ("host", "host")])
def test_the_catalogue_speaks_of_what_the_agent_runs_in(mode, word):
    (item,) = in_terms_of(mode, [finding("guest-restarted", "guest")])
    assert item["subject"] == word
    assert word in item["summary"]
