"""The built-in burner through the cluster: what preflight refuses, and a whole run."""

import pytest

from tests.helpers import IMAGE, found, ids

ARCHIVE = {"tool_url": "https://example.com/burn.tar", "tool_sha256": "0" * 64}


@pytest.mark.parametrize(
    ("settings", "cause", "fix"),
    [
        ({"tool": "gpu-burn", "precision": "tf32"}, "no tf32 mode", "gpu_tool=builtin"),
        ({"tool": "hashcat", "precision": "bf16"}, "no precision", "gpu_precision"),
        ({"tool": "gpu-burn", "profile": "memory"}, "no profiles", "gpu_tool=builtin"),
        (ARCHIVE, "part of the agent", "gpu_tool_url"),
        ({"device_name": "amd.com/MI210"}, "NVIDIA GPUs only", "gpu_tool=hashcat"),
        ({"profile": "pcie", "precision": "half"}, "multiplies nothing", "gpu_precision"),
        ({"profile": "memory", "thresholds": {"min_throughput": 1}}, "no throughput", "min_throughput"),
    ],
)
def test_what_cannot_work_is_refused(user, settings, cause, fix):
    refusal = found(user.preflight(**{"image": IMAGE, "tool": "builtin", **settings}), "combination-unsupported")
    assert cause in refusal["summary"]
    assert fix in refusal["fix"]


def test_it_takes_the_smallest_vgpu_and_a_guest_without_gpu_burn(user):
    smallest = user.preflight(image=IMAGE, tool="builtin", mode="vgpu", device_name="nvidia.com/NVIDIA_A10-1Q")
    assert "combination-unsupported" not in ids(smallest)
    assert ids(user.preflight(tool="builtin", precision="bf16", disk_registry="quay.io/containerdisks/debian:12")) == []


def test_a_run_reports_its_path_and_every_figure(lab, user):
    lab.play(guest={"tools": ["nvidia-smi", "journalctl", "systemctl"], "cuda": {"cublas": 12}})
    played = user.play("gpu_stress", image=IMAGE, tool="builtin", precision="bf16", duration=2)
    assert (played.status, played.result["verdict"], ids(played.result, "warning")) == (0, "pass", [])
    (gpu,) = played.result["gpus"]
    figures = [gpu[name]["mean"] for name in ("throughput", "memory_bandwidth", "pcie_to_gpu", "pcie_from_gpu")]
    assert (gpu["compute_path"], figures) == ("cublas", [0.1, 0.2, 0.05, 0.04])
