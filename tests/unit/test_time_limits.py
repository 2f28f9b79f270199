"""Time limits grow with the number of GPUs."""

from types import SimpleNamespace

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._agent import commands, discovery
from ansible_collections.gpuproof.core.plugins.module_utils._agent.reporter import Reporter
from ansible_collections.gpuproof.core.plugins.module_utils._judge import proof
from ansible_collections.gpuproof.core.plugins.module_utils._model.run import Run
from ansible_collections.gpuproof.core.plugins.module_utils._model.status import RunStatus
from ansible_collections.gpuproof.core.plugins.module_utils._operations import watch
from ansible_collections.gpuproof.core.plugins.module_utils._protocol.agent_config import AgentConfig
from ansible_collections.gpuproof.core.plugins.module_utils._protocol.summary import Gpu, Summary
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse


@pytest.mark.parametrize(
    ("timeouts", "gpus", "expected"),
    [
        ({}, 0, [300, 900, 600]),
        ({}, 2, [300, 900, 600]),
        ({}, 8, [300, 3600, 2400]),
        ({"boot": 600}, 8, [300, 3600, 600]),
    ],
)
def test_a_vm_has_longer_to_start_unless_the_user_has_set_the_limit(timeouts, gpus, expected):
    settings = parse({"timeouts": timeouts})
    assert [settings.time_limit(stage, gpus) for stage in ("schedule", "start", "boot")] == expected


def gives_up_after(seconds, monkeypatch, settings, status, summary=None):
    """Whether a watcher ends a run that has shown this status, and sent nothing, for so long."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(watch, "time", SimpleNamespace(monotonic=lambda: clock.now))
    target = SimpleNamespace(
        run=Run.new(settings, "test", "me"),
        evidence=SimpleNamespace(summary=summary, transcript=SimpleNamespace(summaries_seen=0, last_lines=[])),
        look=lambda: status,
        hasten=lambda status: None,
    )
    watcher = watch.RunWatcher(target, settings)
    watcher.poll()
    clock.now = seconds
    return watcher.poll().decided


@pytest.mark.parametrize(
    ("mode", "count", "gives_up"), [("passthrough", 2, True), ("passthrough", 8, False), ("vgpu", 8, True)]
)
def test_a_boot_of_twenty_minutes_is_too_long_for_all_but_many_whole_cards(monkeypatch, mode, count, gives_up):
    settings = parse({"mode": mode, "count": count})
    assert gives_up_after(1200, monkeypatch, settings, RunStatus("starting", "boot")) == gives_up


@pytest.mark.parametrize(
    ("activity", "seconds", "gives_up"),
    [("installing the driver", 200, True), ("rebooting", 200, False), ("rebooting", 700, True)],
)
def test_a_guest_that_reboots_may_be_silent_for_as_long_as_a_boot(monkeypatch, activity, seconds, gives_up):
    settings = parse({"timeouts": {"silence": 100, "boot": 600}})
    status = RunStatus("starting", "setup", activity)
    assert gives_up_after(seconds, monkeypatch, settings, status, Summary(activity=activity)) == gives_up


@pytest.mark.parametrize(("gpus", "fabric_seconds", "warns"), [(1, 0, True), (8, 0, False), (1, 90, False)])
def test_a_start_is_not_called_slow_for_its_gpus_or_its_fabric(gpus, fabric_seconds, warns):
    settings = parse({"image": "registry.example.com/guest:1"})
    summary = Summary(gpus=[Gpu(index) for index in range(gpus)], boot_to_load=200, fabric_seconds=fabric_seconds)
    assert bool(proof._slow_start(Run.new(settings, "test", "me"), summary, settings.thresholds)) == warns


def test_eight_cards_that_take_two_minutes_to_start_are_found(tmp_path, monkeypatch):
    rows = "".join(f"2026/01/01 00:00:00.000, 00000000:{bus:02X}:00.0\n" for bus in range(8))

    def slow_nvidia_smi(argv, timeout):
        if timeout < 130:
            return commands.CommandResult(commands.TIMED_OUT, "")
        return commands.CommandResult(0, f"timestamp, pci.bus_id\n{rows}")

    monkeypatch.setattr(commands, "run", slow_nvidia_smi)
    config = AgentConfig("a-run", root=str(tmp_path), gpu_count=8)
    reporter = Reporter(config)

    assert discovery.find_nvidia_gpus(config, reporter, None)
    assert (len(reporter.summary.gpus), reporter.summary.knows_all_fields) == (8, True)
