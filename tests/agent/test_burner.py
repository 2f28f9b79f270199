"""The built-in burner's real processes and kernels against the CUDA double, judged by the real judge."""

import re
import shutil
import site

import pytest

from tests.agent_run import AgentRun
from tests.burner_run import Burn
from tests.helpers import found, ids, told
from tests.lab import cuda
from tests.lab.processes import eventually, is_alive

# Fast enough for matrices of 256, which have several tiles.
LARGER = {"gflops": 0.25}
# The products before the load: a known-answer test, three to choose a size, and two for a digest.
FIRST_PRODUCT = 6
LATER_PRODUCT = FIRST_PRODUCT + 3
FIGURES = {"throughput": 0.1, "memory_bandwidth": 0.2, "pcie_to_gpu": 0.05, "pcie_from_gpu": 0.04}


@pytest.fixture
def burn(tmp_path, monkeypatch):
    return lambda device=None, **settings: Burn(tmp_path, monkeypatch, device or {}, **settings)


@pytest.mark.parametrize(
    ("device", "precision", "path", "multiplier"),
    [
        ({}, "double", "kernels", "multiply_double"),
        ({}, "single", "kernels", "multiply_single"),
        ({"capability": 61}, "half", "kernels", "multiply_half"),
        ({"capability": 70}, "half", "tensor-kernels", "tensor_half"),
        *(({}, name, "tensor-kernels", f"tensor_{name}") for name in ("tf32", "half", "bf16")),
        *(({"cublas": 12}, name, "cublas", f"cublas {name}") for name in ("double", "single", "tf32", "half", "bf16")),
    ],
)
def test_every_precision_agrees_with_the_cpu(burn, device, precision, path, multiplier):
    run = burn({**LARGER, **device}, precision=precision, profile="compute")
    assert (run.completed, run.errors, run.gpus[0].compute_path) == (True, [], path)
    assert f"{multiplier} of 256" in run.notes
    assert any(" of 256," in product for product in run.gpus[0].digests)  # so the load had that size too


@pytest.mark.parametrize(
    ("profile", "measured"),
    [
        ("mixed", list(FIGURES)),
        ("compute", ["throughput"]),
        ("memory", ["memory_bandwidth"]),
        ("pcie", ["pcie_to_gpu", "pcie_from_gpu"]),
    ],
)
def test_a_profile_passes_and_reports_what_it_measures_and_nothing_else(tmp_path, profile, measured):
    guest = {"smi": {"under_load": {"utilization.gpu": 3}}} if profile == "pcie" else {}
    agent = AgentRun(tmp_path, guest, tool="builtin", profile=profile).start().finish()
    gauges = agent.summary.gpus[0].gauges
    assert agent.judged(stall_batches=1000) == {"verdict": "pass", "findings": [], "gaps": []}
    assert {name: gauges[name].last for name in FIGURES if name in gauges} == {name: FIGURES[name] for name in measured}
    assert gauges["utilization"].samples


# The device, the profile, the error, and what it must say.
FAULTS = {
    "a flipped bit": (
        {"flips_product": {"after": LATER_PRODUCT}},
        "mixed",
        "wrong-results",
        "differ from the first: 1",
    ),
    "a flipped bit in the first product": (
        {"flips_product": {"after": FIRST_PRODUCT}},
        "compute",
        "wrong-results",
        "differ",
    ),
    "a NaN": ({"nan_product": {"after": LATER_PRODUCT}}, "compute", "wrong-results", "NaN or infinite: 1"),
    "the same NaN every time": ({"nan_product": {"always": True}}, "compute", "wrong-results", "NaN or infinite"),
    "always a millionth too much": (
        {"scales_products": {"factor": 1.000001}},
        "compute",
        "wrong-results",
        "the CPU contradicts",
    ),
    "always zero": ({"scales_products": {"factor": 0}}, "compute", "wrong-results", "the CPU contradicts"),
    "a product left out": ({"skips_product": {"after": LATER_PRODUCT}}, "mixed", "wrong-results", "NaN or infinite"),
    "no product at all": ({"skips_product": {"always": True}}, "compute", "wrong-results", "is nan, and the CPU"),
    "a blind comparison": ({"blind_check": {"after": 4}}, "compute", "wrong-results", "errors that were planted"),
    "a blind memory check": ({"blind_check": {"always": True}}, "memory", "wrong-results", "and found 0"),
    "a flipped bit in memory": ({"flips_memory": {"after": 3}}, "mixed", "wrong-results", "from its memory"),
    "a bad upload": ({"flips_upload": {"after": 3}}, "mixed", "transfer-corrupted", "pages that changed"),
    "a bad download": ({"flips_download": {"after": 3}}, "pcie", "transfer-corrupted", "GPU: 1"),
    "a round's first upload left out": ({"skips_upload": {"after": 2}}, "pcie", "transfer-corrupted", "pages"),
    "a download left out": ({"skips_download": {"after": 4}}, "pcie", "transfer-corrupted", "pages"),
    "a crash": ({"crashes": {"after": 3}}, "mixed", "tool-crashed", "killed by signal 11"),
}


@pytest.mark.parametrize("case", FAULTS)
def test_a_fault_gives_its_finding(burn, case):
    device, profile, expected, quoted = FAULTS[case]
    run = burn(device, profile=profile)
    assert run.errors == [expected]
    assert quoted in told(found(run.result, expected))


@pytest.mark.parametrize("precision", ["double", "bf16"])
@pytest.mark.parametrize("fault", [{"flips_product": {"after": LATER_PRODUCT}}, {"nan_product": {"always": True}}])
def test_the_checks_see_every_type_of_product(burn, precision, fault):
    assert burn({"cublas": 12, **fault}, precision=precision, profile="compute").errors == ["wrong-results"]


def fails(call, code, after=0):
    return {"fails": {"call": call, "code": code, "after": after}}


@pytest.mark.parametrize(
    ("device", "expected", "points_at"),
    [
        (fails("cuInit", 34), "cuda-library-missing", "setup"),
        (fails("cuInit", 100), "tool-found-no-gpu", "setup"),
        (fails("cuInit", 304), "cuda-not-permitted", "setup"),
        (fails("cuInit", 802), "fabric-not-ready", "setup"),
        (fails("cuInit", 803), "driver-version-mismatch", "driver"),
        (fails("cuInit", 999), "cuda-failed", "driver"),
        (fails("cuDevicePrimaryCtxRetain", 102), "cuda-not-licensed", "setup"),
        (fails("cuDevicePrimaryCtxRetain", 46), "gpu-unavailable", "setup"),
        (fails("cuDevicePrimaryCtxRetain", 2), "gpu-memory-short", "setup"),
        (fails("cuModuleLoadData", 221), "cuda-library-missing", "setup"),
        (fails("cuModuleLoadData", 222), "burner-unsupported", "setup"),
        (fails("cuMemHostAlloc", 2), "pinned-memory-refused", "setup"),
        (fails("cuEventRecord", 4242, after=30), "cuda-failed", "driver"),
        ({"faults": {"code": 214, "after": LATER_PRODUCT}}, "ecc-errors", "hardware"),
        ({"faults": {"code": 700, "after": LATER_PRODUCT}}, "gpu-execution-failed", "hardware"),
        ({"faults": {"code": 702, "after": LATER_PRODUCT}}, "load-stalled", "driver"),
        # Not a reason to do without cuBLAS and carry on.
        ({"cublas": 12, "faults": {"code": 719}}, "gpu-execution-failed", "hardware"),
        ({"cublas": 12, **fails("cublasGemmEx", 14, after=LATER_PRODUCT)}, "cuda-failed", "driver"),
        ({"absent": "libcuda.so.1"}, "cuda-library-missing", "setup"),
        ({"first_bus": 0x40}, "tool-found-no-gpu", "setup"),
        ({"capability": 52}, "burner-unsupported", "setup"),
        ({"available_mib": 3}, "gpu-memory-short", "setup"),
    ],
)
def test_a_cuda_error_tells_the_set_up_from_the_hardware(burn, device, expected, points_at):
    run = burn(device)
    assert (run.completed, run.errors) == (False, [expected])
    assert (found(run.result, expected)["points_at"], found(run.result, expected)["subject"]) == (points_at, "gpu/0")


@pytest.mark.parametrize("cublas", [0, 12])
def test_tf32_never_runs_as_something_else(burn, cublas):
    run = burn({"cublas": cublas, "capability": 75}, precision="tf32")
    assert (run.errors, run.gpus[0].batches) == (["precision-unsupported"], 0)


def test_a_cublas_that_is_newer_than_the_driver_is_not_used(burn):
    run = burn({"cublas": 13, "version": 12080}, precision="tf32", profile="compute")
    assert (run.errors, run.gpus[0].compute_path) == ([], "tensor-kernels")


@pytest.mark.parametrize("device", [{"cublas_mib": 9}, {"cublas_mib": 7.9}, fails("cublasGemmEx", 8)])
def test_where_cublas_has_no_room_or_does_not_start_our_kernels_run(burn, device):
    run = burn({"cublas": 12, **device})
    assert (run.completed, run.errors, run.gpus[0].compute_path) == (True, [], "kernels")
    assert ids(run.result, "warning") == ["cublas-unusable"]


@pytest.mark.parametrize("folder", ["/usr/local/cuda-12.4/lib64", "{site}/nvidia/cublas/lib"])
def test_cublas_is_found_off_the_loaders_path(burn, folder):
    def install(root):
        place = root / folder.format(site=site.getsitepackages()[0]).lstrip("/")
        place.mkdir(parents=True)
        for name in ("libcublas.so.12", "libcublasLt.so.12"):
            shutil.copy(cuda.built() / "libcublas.so", place / name)

    assert burn(prepare=install, profile="compute").gpus[0].compute_path == "cublas"


@pytest.mark.parametrize(
    ("profile", "percent", "device"),
    [("mixed", 100, {}), ("memory", 50, {"largest_block_mib": 0.3}), ("compute", 75, {})],
)
def test_it_uses_the_share_of_memory_that_was_asked_for(burn, profile, percent, device):
    run = burn(device, profile=profile, memory_percent=percent)
    used = max(map(int, re.findall(r"using (\d+)", run.notes))) / (8 << 20)
    assert run.errors == []
    assert used == pytest.approx(min(percent / 100, 7 / 8), abs=0.02)


def test_however_short_the_run_all_memory_is_checked_with_a_pattern_and_its_inverse(burn):
    # Over 50 pieces, of which a round takes a few. The fault is in the second pass.
    run = burn({"largest_block_mib": 0.13, "memory_gbs": 0.01, "flips_memory": {"after": 100}}, profile="memory")
    assert run.errors == ["wrong-results"]


def test_the_gpu_has_its_next_round_whenever_the_cpu_waits(burn):
    notes = burn(profile="compute", seconds=1).notes
    waits = len(re.findall(r"(?m)^wait", notes))
    empty = [int(wait) for wait in re.findall(r"queue empty after wait (\d+)", notes)]
    assert waits >= 4
    assert empty == [0, 1, waits - 1]  # the trial of a size, the short round, and the last


def test_a_fault_is_laid_at_the_gpu_that_nvidia_smi_lists_there(burn, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    run = burn({"flips_memory": {"gpu": 0, "after": 3}, "slow": {"gpu": 2, "factor": 1.5}}, count=3)
    subjects = [(item["id"], item["subject"]) for item in run.result["findings"] if item["severity"] == "error"]
    assert subjects == [("wrong-results", "gpu/0"), ("slower-than-siblings", "gpu/2")]


def test_slow_memory_shows_beside_a_sibling(burn):
    run = burn({"slow": {"gpu": 1, "factor": 2}}, count=2, profile="memory")
    assert found(run.result, "slower-than-siblings")["subject"] == "gpu/1"


def test_every_mig_instance_is_loaded_and_their_speeds_add_up(burn):
    run = burn({"mig": 2}, count=2, profile="compute", seconds=1)
    assert (run.completed, run.errors) == (True, [])
    assert sorted(re.findall(r"MIG-simulated-(\S+)", run.notes)) == ["0-0", "0-1", "1-0", "1-1"]
    assert [gpu.gauges["throughput"].last for gpu in run.gpus] == [0.2, 0.2]


def test_a_hang_is_seen_from_outside_and_laid_at_its_gpu(tmp_path):
    device = {"hangs": {"gpu": 1, "after": 3}}
    agent = AgentRun(tmp_path, {"cuda": device}, tool="builtin", profile="compute", count=2, duration=1)
    result = agent.start().finish().judged()
    assert (result["verdict"], ids(result)) == ("fail", ["load-stalled"])
    assert found(result, "load-stalled")["subject"] == "gpu/1"
    assert not any(map(is_alive, workers_of(tmp_path)))


def workers_of(root):
    return [int(file.name.removeprefix("cuda-")) for file in root.glob("run/cuda-*")]


def test_workers_die_with_an_agent_that_is_killed_even_if_they_hang(tmp_path):
    device = {"hangs": {"gpu": "all", "after": 3}}
    agent = AgentRun(tmp_path, {"cuda": device}, tool="builtin", profile="compute", count=2, duration=600).start()
    agent.until(lambda summary: summary.gpus and all(gpu.batches == 2 for gpu in summary.gpus))
    assert list(map(is_alive, workers_of(tmp_path))) == [True, True]
    agent.kill()
    eventually(lambda: not any(map(is_alive, workers_of(tmp_path))), 10, "the workers' end")


def test_a_gpu_that_cuda_refuses_is_tried_again_and_given_up(tmp_path):
    agent = AgentRun(tmp_path, {"cuda": fails("cuInit", 802)}, tool="builtin").start().finish()
    assert (ids(agent.judged()), agent.summary.stage) == (["fabric-not-ready"], "aborted")
    assert "cuInit: CUDA_ERROR_SYSTEM_NOT_READY (802)" in told(agent.judged()["findings"][0])
