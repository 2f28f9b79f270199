"""What the terminal says while a run goes on, and at its end."""

from dataclasses import replace

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import finding
from ansible_collections.gpuproof.core.plugins.module_utils._findings.subject import CLUSTER, GUEST
from ansible_collections.gpuproof.core.plugins.module_utils._model import result
from ansible_collections.gpuproof.core.plugins.module_utils._model.run import Run
from ansible_collections.gpuproof.core.plugins.module_utils._model.status import RunStatus
from ansible_collections.gpuproof.core.plugins.module_utils._operations.progress import Progress
from ansible_collections.gpuproof.core.plugins.module_utils._report.console import summary_lines
from ansible_collections.gpuproof.core.plugins.module_utils._report.saving import save_result
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse

from tests.fleet_run import FleetRun
from tests.lab.gpu.faults import Fault
from tests.lab.gpu.model import SimulatedGpu
from tests.virtual_run import VirtualRun


def printed(document, verbose=False):
    return [line.text for line in summary_lines(document, {}, None, verbose=verbose)]


@pytest.mark.parametrize(
    ("fault", "silence", "shown", "hidden"),
    [
        (None, 0, "% busy", "no batch"),
        (None, 180, "the guest has sent nothing for 180 s", "% busy"),
        ("smi_silent", 0, "nvidia-smi is not answering for GPU 0", "% busy"),
        ("stall", 0, "GPU 0 has completed no batch for 6", "Gflop/s"),
    ],
)
def test_an_old_reading_is_not_shown_as_live(fault, silence, shown, hidden):
    faults = [Fault(fault, 60, 1)] if fault else []
    run = VirtualRun([SimulatedGpu("H100", 1, faults, batch_seconds=1)], 125, endless=True)
    said = []
    Progress(run.run, 120, said.append, print).update(RunStatus("running", "load"), run.summary, silence)
    assert shown in said[0]
    assert hidden not in said[0]


def test_a_new_figure_waits_its_turn_and_a_new_situation_does_not():
    said = []
    progress = Progress(Run.new(parse({}), "lab", "tester"), 120, said.append, print)
    for waiting_for, percent_done in (("the disk", "5%"), ("the disk", "9%"), ("node gpu-1", ""), ("node gpu-2", "")):
        progress.update(RunStatus("starting", "disk", waiting_for, percent_done=percent_done), None)

    assert [line.partition("waiting for ")[2] for line in said] == ["the disk 5%", "node gpu-1", "node gpu-2"]


@pytest.mark.parametrize(
    ("finding_id", "last_line"),
    [
        ("wrong-results", "Verdict: FAIL (Hardware fault on gpu-1: "),
        ("driver-not-working", "Verdict: FAIL (Driver fault on gpu-1: "),
        ("setup-failed", "Verdict: FAIL (Set-up problem: "),
        ("gpus-busy", "Verdict: INCONCLUSIVE (Other workloads"),
    ],
)
def test_a_failed_set_up_reads_differently_from_a_failed_card(finding_id, last_line):
    assert printed(result.document("stress", [finding(finding_id, GUEST)], run={"node": "gpu-1"}))[-1].startswith(
        last_line
    )


def test_a_preflight_says_what_it_left_out_and_keeps_quiet_about_what_needs_nothing():
    unchecked = finding("not-checked", CLUSTER)
    notes = [unchecked, replace(unchecked, own_summary="Another."), finding("node-ruled-out", CLUSTER)]
    document = result.document("preflight", notes, proven=True)
    assert printed(document)[-1] == "Verdict: PASS (ready to run, but 2 checks were left out for lack of rights)"
    assert "node-ruled-out" not in str(printed(document))
    assert "node-ruled-out" in str(printed(document, verbose=True))


def test_a_large_fleet_lists_its_bad_card_and_the_reports_banner_names_it(tmp_path):
    fleet = FleetRun({"a": 8, "b": 8, "c": 8}).fail("b", index=5)
    fleet.gpu("b", 5)["serial"] = "1320221030174"
    document = fleet.result()
    lines = printed(document)
    (row,) = (line for line in lines if "Gflop/s" in line)
    assert (row.split()[0], row.split()[-1]) == ("b/5", "fail")
    assert "Not listed: 23 GPUs that passed." in lines
    assert [line.split(None, 1)[1][:12] for line in printed(fleet.planned())[2:5]] == ["to be tested"] * 3

    save_result(tmp_path, document)
    page = (tmp_path / "report.html").read_text()
    banner = page[page.index("<header") : page.index("</header>")]
    assert "Hardware fault: b: " in banner
    assert "serial number 1320221030174" in banner
    assert f"{row.split()[3]} Gflop/s" in page
