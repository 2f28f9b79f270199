"""The real agent against simulated tools, judged by the real judge."""

import json
import os
import re
import shutil
import subprocess

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._findings.finding import Finding, verdict

from tests.agent_run import AgentRun, assess
from tests.helpers import found, ids, told

XID = "NVRM: Xid (PCI:0000:0d:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus."
NO_DRIVER = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
WITHOUT = {
    tool: [name for name in ("gpu-burn", "nvidia-smi", "journalctl") if name != tool]
    for tool in ("gpu-burn", "nvidia-smi")
}


def burn(**behaviour):
    return {"burn": behaviour}


def under_load(**cells):
    return {"smi": {"under_load": {name.replace("__", "."): value for name, value in cells.items()}}}


def broken_driver(*messages, output=NO_DRIVER):
    return {"smi": {"failure": output}, "boot_messages": list(messages)}


def test_each_cycle_is_one_invocation_with_the_time_last(tmp_path):
    agent = AgentRun(tmp_path, duration=1, cycles=2, memory_percent=75, precision="double").start().finish()
    calls = [json.loads(line) for line in agent.read("run/gpu-burn-calls").splitlines()]
    assert calls == [{"arguments": ["-m", "75%", "-d", "1"], "order": "PCI_BUS_ID"}] * 2
    assert agent.judged()["verdict"] == "pass"


# The guest, the settings, the verdict, its errors, and what the first one must quote.
FAULTS = {
    "faulty-but-exit-zero": (
        burn(faulty={"gpu": 1, "after": 1}),
        {"count": 2},
        "fail",
        ["wrong-results"],
        "GPU 1: FAULTY",
    ),
    "a hang that ends in OK": (
        burn(hangs={"after": 2}),
        {"duration": 5},
        "fail",
        ["load-stalled"],
        "no work in the last",
    ),
    "a hang in the last moment": (burn(hangs={"after": 3}), {}, "fail", ["load-stalled"], "SIGKILL"),
    "ok-after-init-failure": (burn(hangs={"gpu": 1}), {"count": 2}, "fail", ["no-work"], "GPU 1"),
    "OK without one batch": (burn(batch_seconds=60), {}, "inconclusive", ["run-too-short"], "nothing was checked"),
    "one result slot": (burn(batch_size=1), {}, "inconclusive", ["nothing-compared"], "compared nothing"),
    "a worker dies and the load goes on": (
        burn(dies={"after": 1}),
        {"duration": 3},
        "fail",
        ["tool-crashed"],
        "GPU 0 died",
    ),
    "toolkit-newer-than-driver": (
        burn(refuses="Error in load module: the provided PTX was compiled with an unsupported toolchain"),
        {},
        "fail",
        ["tool-incompatible"],
        "unsupported toolchain",
    ),
    "nvswitch-without-fabric-manager": (
        burn(refuses="Error (gpu_burn-drv.cpp:298): system not yet initialized", then_loops_for=1000),
        {},
        "fail",
        ["fabric-not-ready"],
        "not yet initialized",
    ),
    "one-slow-gpu-no-errors": (
        burn(slow={"gpu": 2}),
        {"count": 3},
        "fail",
        ["slower-than-siblings"],
        "GPU 2 (Simulated A10) is 60 %",
    ),
    "a GPU that needs a reset": (
        under_load(temperature__gpu="[GPU requires reset]"),
        {},
        "fail",
        ["gpu-lost"],
        "requires reset",
    ),
    "gpu-requested-only-as-limit": ({"gpus": 0}, {}, "fail", ["gpu-missing-in-guest"], "sees 0"),
    "one GPU of two": ({"gpus": 1}, {"count": 2}, "fail", ["gpu-missing-in-guest"], "sees 1"),
    "no driver": ({"tools": WITHOUT["nvidia-smi"]}, {}, "fail", ["driver-missing"], "10de:2236"),
    "no gpu-burn": ({"tools": WITHOUT["gpu-burn"]}, {"tool": "gpu-burn"}, "fail", ["tool-missing"], "PATH"),
    "a module that did not load": (broken_driver(), {}, "fail", ["driver-not-working"], "couldn't communicate"),
    "large-bar-unassigned-efi": (
        broken_driver(
            "NVRM: This PCI I/O region assigned to your NVIDIA device is invalid:\\x0aNVRM: BAR0 is 0M @ 0x0"
        ),
        {},
        "fail",
        ["gpu-bar-unassigned"],
        "BAR0 is 0M",
    ),
    "wrong-driver-for-vgpu": (
        broken_driver(
            "NVRM: The NVIDIA GPU 0000:00:05.0 (PCI ID: 10de:26b9)",
            "NVRM: installed in this system is not supported by the",
        ),
        {},
        "fail",
        ["driver-unsuitable"],
        "10de:26b9",
    ),
    "mixed driver versions": (
        broken_driver(output="Failed to initialize NVML: Driver/library version mismatch"),
        {},
        "fail",
        ["driver-version-mismatch"],
        "version mismatch",
    ),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_reaches_the_verdict(tmp_path, case):
    guest, settings, expected_verdict, expected, quoted = FAULTS[case]
    result = AgentRun(tmp_path, guest, **settings).start().finish().judged(slowdown_seconds=1)
    assert (result["verdict"], ids(result)) == (expected_verdict, expected)
    assert quoted in told(result["findings"][0])


# A reading under load, the error that it gives, and what that must quote.
READINGS = [
    ({"clocks_throttle_reasons.active": "0x000000000000008C"}, "power-brake", "power brake"),
    ({"clocks_throttle_reasons.active": "0x0000000000000024"}, "thermal-slowdown", "heat"),  # beside the power cap
    ({"temperature.gpu": 93}, "too-hot", "93 C"),
    ({"utilization.gpu": 9}, "low-utilization", "under 80 % busy"),
    ({"ecc.errors.uncorrected.volatile.total": 1}, "ecc-errors", "1 uncorrected"),
    ({"remapped_rows.failure": "Yes"}, "memory-repair", "could not remap"),
]


def test_each_bad_reading_fails_its_own_gpu_and_no_other(tmp_path):
    guest = {"smi": {"under_load_on": {str(gpu): cells for gpu, (cells, _, _) in enumerate(READINGS)}}}
    agent = AgentRun(tmp_path, guest, count=len(READINGS) + 1, duration=3).start().finish()
    result = agent.judged(slowdown_seconds=1)

    assert (result["verdict"], sorted(ids(result))) == ("fail", sorted(expected for _, expected, _ in READINGS))
    for gpu, (_, expected, quoted) in enumerate(READINGS):
        item = found(result, expected)
        assert (item["subject"], verdict([Finding.from_dict(item)], proven=True)) == (f"gpu/{gpu}", "fail")
        assert quoted in told(item)
    # A last sample that falls just after the load lowers the mean.
    assert re.search(r"mean utilisation: [6-9] %", told(found(result, "low-utilization")))


def test_an_xid_reaches_the_verdict_and_with_the_tools_output_the_guests_own_journal(tmp_path):
    agent = AgentRun(tmp_path, burn(xid={"after": 1, "line": XID}), count=2).start().finish()
    for text in ("gpu-burn: GPU 1: OK", "proc'd: 76", f"fault: xid: {XID}"):
        assert text in agent.read("journal.log")
    result = agent.judged()
    assert (result["verdict"], ids(result), result["findings"][0]["subject"]) == ("fail", ["xid-hardware"], "gpu/1")
    assert "Xid 79" in told(result["findings"][0])


def test_what_a_vgpu_cannot_measure_is_neither_zero_nor_a_fault(tmp_path):
    unavailable = ["temperature.gpu", "power.draw", "utilization.gpu", "clocks_throttle_reasons.active"]
    agent = AgentRun(tmp_path, {"smi": {"unavailable": unavailable}}).start().finish()
    result = agent.judged()
    assert result["verdict"] == "pass"
    assert "utilisation, temperature, power, slowdowns" in found(result, "not-measured")["summary"]
    assert "temperature" not in agent.summary.gpus[0].gauges


@pytest.mark.parametrize(
    ("smi", "gap"),
    [
        ({"hangs_under_load": True}, "GPU 0 has 0 samples under load, and needs 1"),
        ({"help_fails": 99}, "did not list its fields"),
        ({"no_report": True}, "gave no report"),
    ],
)
def test_a_load_that_was_not_fully_watched_does_not_pass(tmp_path, smi, gap):
    result = AgentRun(tmp_path, {"smi": smi}).start().finish().judged()
    assert (result["verdict"], ids(result), gap in " ".join(result["gaps"])) == ("inconclusive", [], True)


def test_a_list_of_fields_that_fails_at_first_is_asked_for_again(tmp_path):
    agent = AgentRun(tmp_path, {"smi": {"help_fails": 1}}, duration=1).start().finish()
    assert (agent.judged()["verdict"], "ecc.errors" in agent.summary.csv_header) == ("pass", True)


def test_a_tool_that_would_take_an_instance_for_a_card_is_refused(tmp_path):
    agent = AgentRun(tmp_path, {"cuda": {"mig": 2}}, mode="host").start().finish()
    assert "gpu_tool=builtin" in found(agent.judged(), "combination-unsupported")["fix"]
    assert agent.read("run/gpu-burn-calls") == ""


def test_a_narrow_link_fails_only_on_request_and_a_floor_is_optional(tmp_path):
    agent = AgentRun(tmp_path, under_load(pcie__link__width__current=8), duration=3).start().finish()
    assert ids(agent.judged(degraded_link_seconds=1), "warning") == ["link-degraded"]
    assert ids(agent.judged(degraded_link_seconds=1, degraded_link_fails=True)) == ["link-degraded"]
    assert ids(agent.judged(min_throughput=14001)) == ["throughput-too-low"]
    assert agent.judged(min_throughput=14000)["verdict"] == "pass"


def test_an_endless_run_passes_only_on_counters_that_rise_while_we_look(tmp_path):
    agent = AgentRun(tmp_path, duration=0).start()
    early = agent.until(lambda summary: summary.gpus and summary.gpus[0].batches).lines
    agent.until(lambda summary: summary.gpus[0].batches > 5).kill()
    lines = agent.lines_to_the_last_whole_summary()

    assert int(json.loads(agent.read("run/gpu-burn-calls"))["arguments"][-1]) > 365 * 86400
    assert assess(agent.run, lines, early) == {"verdict": "pass", "findings": [], "gaps": []}
    assert assess(agent.run, lines, early, observe=60)["verdict"] == "inconclusive"
    assert assess(agent.run, lines, lines)["gaps"] == [
        "GPU 0's work counter was not seen to rise during this collection"
    ]


def test_an_endless_run_remembers_an_error_that_gpu_burn_has_reset(tmp_path):
    agent = AgentRun(tmp_path, burn(faulty={"after": 1}), duration=1, cycles=0).start()
    agent.until(lambda summary: summary.cycles_done >= 1).kill()
    assert ids(agent.judged()) == ["wrong-results"]


@pytest.mark.parametrize("state_survives", [True, False])
def test_a_restart_stays_in_the_verdict(tmp_path, state_survives):
    agent = AgentRun(tmp_path, duration=3).start()
    agent.until(lambda summary: summary.load_seconds > 1).kill()
    if not state_survives:
        shutil.rmtree(tmp_path / "var/lib/gpuproof")
    agent.start().finish()
    assert (ids(agent.judged()), agent.summary.stage) == (["guest-restarted"], "finished")


def test_a_finished_run_is_not_run_again_after_a_reboot(tmp_path):
    agent = AgentRun(tmp_path, duration=1).start().finish().start().finish()
    assert (len(agent.read("run/gpu-burn-calls").splitlines()), agent.judged()["verdict"]) == (1, "pass")


def test_a_flooding_tool_cannot_fill_the_console_or_the_journal(tmp_path):
    agent = AgentRun(tmp_path, burn(floods={"after": 1}), duration=3).start().finish()
    assert max(len(agent.read("dev/ttyS0")), len(agent.read("journal.log"))) < 100_000
    assert agent.summary.dropped_log_lines > 0


def test_a_killed_tool_is_started_again_for_the_time_that_is_left(tmp_path):
    agent = AgentRun(tmp_path, burn(killed={"after": 3}), duration=4).start().finish()
    seconds = [int(json.loads(line)["arguments"][-1]) for line in agent.read("run/gpu-burn-calls").splitlines()]
    assert seconds[0] == 4 > seconds[1]
    assert "killed by signal 9" in told(found(agent.judged(), "tool-crashed"))


def test_a_prepared_image_that_starts_slowly_gets_a_warning(tmp_path):
    result = AgentRun(tmp_path, {"uptime": 121}).start().finish().judged()
    assert (result["verdict"], ids(result, "warning")) == ("pass", ["slow-start"])


def test_a_flooding_journal_cannot_fill_the_console(tmp_path):
    flood = [{"SYSLOG_IDENTIFIER": "loud", "PRIORITY": "3", "MESSAGE": f"{n} " + "x" * 999} for n in range(3000)]
    agent = AgentRun(tmp_path, {"journal": flood}).start().finish()
    assert len(agent.read("dev/ttyS0")) < 150_000
    assert agent.summary.dropped_log_lines > 2500
    assert agent.judged()["verdict"] == "pass"


@pytest.mark.parametrize("tool", ["gpu-burn", "builtin"])
def test_the_agent_runs_on_python_3_9(tmp_path, tool):
    ask = [shutil.which("python3.9") or "false", "-c", "import sys; print(sys.executable)"]
    python = subprocess.run(
        ask, env={**os.environ, "PYENV_VERSION": "3.9"}, capture_output=True, text=True
    ).stdout.strip()
    if not python:
        pytest.skip("there is no python3.9")
    assert AgentRun(tmp_path, tool=tool).start(python).finish().judged()["verdict"] == "pass"
