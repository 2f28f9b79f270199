"""The built-in burner through the cluster: what preflight refuses, and a whole run."""

from tests.helpers import IMAGE, ids


def test_a_run_reports_its_path_and_every_figure(lab, user):
    lab.play(guest={"tools": ["nvidia-smi", "journalctl", "systemctl"], "cuda": {"cublas": 12}})
    played = user.play("gpu_stress", image=IMAGE, tool="builtin", precision="bf16", duration=2)
    assert (played.status, played.result["verdict"], ids(played.result, "warning")) == (0, "pass", [])
    (gpu,) = played.result["gpus"]
    figures = [gpu[name]["mean"] for name in ("throughput", "memory_bandwidth", "pcie_to_gpu", "pcie_from_gpu")]
    assert (gpu["compute_path"], figures) == ("cublas", [0.1, 0.2, 0.05, 0.04])
