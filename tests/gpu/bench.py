"""Hold the burner against its targets on the first GPU. The argument is the seconds of each measurement."""

import multiprocessing
import re
import shutil
import sys
import tempfile
from pathlib import Path

from ansible_collections.gpuproof.core.plugins.module_utils._protocol.summary import throughput
from ansible_collections.gpuproof.core.plugins.module_utils._tools import gpu_burn
from ansible_collections.gpuproof.core.plugins.module_utils._tools.precisions import PRECISIONS

from tests.gpu import bare, machine


def run_agent(seconds, **config):
    with tempfile.TemporaryDirectory() as folder:
        agent = machine.Agent(Path(folder), duration=seconds, **config).finish()
    if set(agent.errors) - machine.CANNOT:
        sys.exit(f"The run with {config} failed: {agent.errors}\n{agent.log}")
    return agent


def on_the_gpu(measure, *arguments):
    return measure(machine.first_device(), *arguments)


def run_bare(measure, *arguments):
    """In a process of its own, which holds nothing of the GPU while the agent runs."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(on_the_gpu, (measure, *arguments))


def ratio(title, ours, theirs, unit, least):
    return f"{title}: {ours:g} / {theirs:g} {unit} = {ours / theirs:.3f}, target {least}", ours >= least * theirs


def compute(precision, seconds):
    agent = run_agent(seconds, profile="compute", precision=precision)
    if agent.errors:
        yield f"{precision}: {' '.join(agent.errors.values())}", None
        return
    gpu = agent.summary.gpus[0]
    ours, n = throughput(gpu).mean, int(re.search(r"GPU 0: .* matrices of (\d+)", agent.log)[1])
    if gpu.compute_path == "cublas":
        theirs = run_bare(bare.gemm_gflops, precision, seconds)
        yield ratio(f"{precision} against bare cuBLAS", ours, theirs, "Gflop/s", 0.98)
    else:
        yield f"{precision} against bare cuBLAS: there is none; our kernels gave {ours:g} Gflop/s", None
    whole = (gpu.work - 2) * 2 * n**3 / gpu.gauges["batch"].total / 1e9  # the first batch is two products
    yield f"{precision} with the time of its checks: {whole:g} Gflop/s", True
    if not PRECISIONS[precision].needs_cublas and any(map(shutil.which, gpu_burn.TOOL.programs)):
        # One of its batches can take minutes in double precision.
        peer = run_agent(
            seconds * (8 if precision == "double" else 1), tool="gpu-burn", precision=precision
        ).summary.gpus[0]
        yield ratio(f"{precision} against gpu-burn", ours, throughput(peer).mean, "Gflop/s", 1)


def figures(seconds):
    """Lines, each with whether it holds, or None if it could not be measured."""
    agent = run_agent(seconds)  # first, while nothing is in a cache
    gpu = agent.summary.gpus[0]
    yield f"{gpu.name}, driver {gpu.driver}", True
    yield f"first checked round after {agent.seconds_to_load:.2f} s, target 5", agent.seconds_to_load <= 5
    busy = gpu.gauges.get("utilization")
    yield (f"utilisation: {busy.mean:.2f} %, target 99", busy.mean >= 99) if busy else ("utilisation", None)
    ours = run_agent(seconds, profile="memory").summary.gpus[0].gauges["memory_bandwidth"].mean
    yield ratio("memory against a copy", ours, run_bare(bare.copy_gbs, seconds), "GB/s", 0.9)
    for precision in PRECISIONS:
        yield from compute(precision, seconds)


def main():
    if not machine.gpus():
        sys.exit("nvidia-smi lists no GPU.")
    missed = False
    for line, holds in figures(int(sys.argv[1]) if sys.argv[1:] else 30):
        print(line + {True: "", False: "  MISSED", None: "  NOT MEASURED"}[holds], flush=True)
        missed |= holds is False
    sys.exit(missed)


if __name__ == "__main__":
    main()
