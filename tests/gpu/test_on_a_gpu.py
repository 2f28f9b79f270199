"""The built-in burner on this machine's real GPUs, which must be idle. `make test-gpu` runs these."""

import contextlib
import os
import random
import time
from pathlib import Path

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._agent.burner import cublas
from ansible_collections.gpuproof.core.plugins.module_utils._agent.burner.compute import Compute, Kernels, footprint
from ansible_collections.gpuproof.core.plugins.module_utils._agent.burner.cuda import Stream
from ansible_collections.gpuproof.core.plugins.module_utils._agent.burner.memory import Memory
from ansible_collections.gpuproof.core.plugins.module_utils._agent.burner.phase import MIB
from ansible_collections.gpuproof.core.plugins.module_utils._tools.precisions import PRECISIONS

from tests.gpu import machine

pytestmark = [pytest.mark.gputest, pytest.mark.skipif(not machine.gpus(), reason="nvidia-smi lists no GPU")]


def assert_healthy(agent, path, gauges):
    assert (agent.errors, agent.summary.stage) == ({}, "finished"), agent.log
    assert len(agent.summary.gpus) == len(machine.gpus())
    for gpu in agent.summary.gpus:
        assert (gpu.cycles_ok, gpu.compute_path) == (1, path)
        assert all(gpu.gauges[name].low > 0 for name in gauges)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_cublas_passes_in_every_precision(tmp_path, precision):
    agent = machine.Agent(tmp_path, profile="compute", precision=precision).finish()
    if cannot := machine.CANNOT & set(agent.errors):
        pytest.skip(agent.errors[cannot.pop()])
    if not agent.errors and agent.summary.gpus[0].compute_path == "kernels":
        pytest.skip("there is no cuBLAS that works here")
    assert_healthy(agent, "cublas", ["throughput"])


@pytest.mark.parametrize("precision", ["double", "single", "half"])
def test_our_kernels_pass_in_every_precision(tmp_path, precision):
    # The loader stops at a file that is no library, and the other places are looked up under the root.
    for major in cublas.MAJORS:
        (tmp_path / f"libcublas.so.{major}").touch()
    hidden = {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")}
    agent = machine.Agent(tmp_path, hidden, root=str(tmp_path), state_dir="/", profile="compute", precision=precision)
    assert_healthy(agent.finish(), "kernels", ["throughput"])


@pytest.mark.parametrize(
    ("profile", "gauges"),
    [
        ("memory", ["memory_bandwidth"]),
        ("pcie", ["pcie_to_gpu", "pcie_from_gpu"]),
        ("mixed", ["throughput", "memory_bandwidth", "pcie_to_gpu", "pcie_from_gpu"]),
    ],
)
def test_every_profile_passes_in_all_of_the_memory(tmp_path, profile, gauges):
    agent = machine.Agent(tmp_path, profile=profile, memory_percent=100).finish()
    assert_healthy(agent, agent.summary.gpus[0].compute_path, gauges)


def test_the_gpu_is_left_when_the_agent_is_killed(tmp_path):
    def burners():
        lines = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                lines[folder.name] = (folder / "cmdline").read_bytes()
        return [pid for pid, line in lines.items() if bytes(tmp_path / "agent.pyz") in line]

    agent = machine.Agent(tmp_path, duration=60).until_loaded()
    with agent.process:
        running = burners()
        agent.process.kill()
    assert len(running) >= 3  # the agent, the supervisor and a worker
    deadline = time.monotonic() + 20
    while burners() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert burners() == []


@pytest.fixture
def stream():
    device = machine.first_device()
    yield Stream(device)
    device.close()


def wrong_in_a_round(leg):
    leg.queue(2)
    return [(wrong.check, wrong.amount) for wrong in leg.collect().wrong]


def test_a_bit_that_flips_in_real_memory_is_found(stream):
    leg = Memory(stream, 2 * MIB, random.Random(1))
    assert wrong_in_a_round(leg) == []
    stream.launch("flip", 1, leg._pieces[0].address, 12345, 1 << 7)
    assert wrong_in_a_round(leg) == [("memory", 1)]


def test_a_bit_that_flips_in_a_real_product_is_found(stream):
    room = footprint(256, PRECISIONS["single"])
    leg = Compute(stream, Kernels(stream, "single"), "single", 256, room, random.Random(1))
    assert wrong_in_a_round(leg) == []
    stream.launch("flip", 1, leg._first, 12345, 1)
    assert wrong_in_a_round(leg) == [("compute", 2)]
