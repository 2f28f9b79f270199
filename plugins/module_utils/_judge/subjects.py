"""How findings name a GPU."""

from __future__ import annotations

from .._findings.finding import Finding, finding
from .._protocol.summary import Gpu


def about_gpu(gpu: Gpu, finding_id: str, words: str, evidence: list[str], warning: bool = False) -> Finding:
    summary = f"GPU {gpu.index}{f' ({gpu.name})' if gpu.name else ''} {words}."
    return finding(finding_id, f"gpu/{gpu.index}", summary, [*evidence, *filter(None, [gpu.uuid])], warning=warning)
