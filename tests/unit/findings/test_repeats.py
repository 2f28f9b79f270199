"""Leaving out a repeated finding never changes the verdict."""

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._findings.catalogue.index import CATALOGUE
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import errors, finding, ordered, softened
from ansible_collections.gpuproof.core.plugins.module_utils._findings.subject import GUEST
from ansible_collections.gpuproof.core.plugins.module_utils._judge.boots import Boot
from ansible_collections.gpuproof.core.plugins.module_utils._judge.proof import judge
from ansible_collections.gpuproof.core.plugins.module_utils._model import result
from ansible_collections.gpuproof.core.plugins.module_utils._model.status import RunStatus
from ansible_collections.gpuproof.core.plugins.module_utils._protocol.summary import SETUP
from ansible_collections.gpuproof.core.plugins.module_utils._targets.assessment import across_boots

from tests.lab.gpu.model import SimulatedGpu
from tests.virtual_run import VirtualRun


def healthy_run(**settings):
    return VirtualRun([SimulatedGpu("H100", 1, ())], 60, False, **settings)


def test_an_error_stays_beside_a_warning_with_the_same_words():
    for error in errors(finding(finding_id, GUEST) for finding_id in CATALOGUE):
        assert ordered([error, softened(error)]) == [error]
        assert ordered([softened(error), error]) == [error]


@pytest.mark.parametrize(
    "line",
    [
        "nvidia 0000:0c:00.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer, (Receiver ID)",
        "DMAR: [DMA Read NO_PASID] Request device [0c:00.0] fault addr 0xfff00000 [fault reason 0x06] PTE Read access",
        "NVRM: GPU 0000:0c:00.0: GPU has fallen off the bus.",
    ],
    ids=["AER", "DMAR", "fallen off the bus"],
)
def test_a_message_in_an_earlier_boots_set_up_does_not_excuse_the_same_under_load(line):
    first = healthy_run(restarts=1)
    first.summary.setup_messages.append(line)
    second = healthy_run(restarts=1)
    second.summary.boot = 2
    second.summary.load_messages.append(line)
    limits = second.run.thresholds_with({})
    now = RunStatus("finished", "load", "", judge(second.run, [second.summary], limits), [], decided=True)

    whole = across_boots(second.run, now, [Boot(first.summary, "gpu-1", {}, None)], second.summary, limits, True)

    assert result.document("stress", list(whole.findings), True)["verdict"] == "fail"


def test_a_restart_in_the_second_set_up_does_not_excuse_an_agent_that_lost_its_state():
    before = healthy_run()
    after = healthy_run()
    after.summary.add_fault("restarted", ["the agent started again while looking for GPUs"], SETUP)

    findings = judge(after.run, [before.summary, after.summary], after.run.thresholds_with({}))

    assert result.document("stress", findings, True)["verdict"] == "fail"
