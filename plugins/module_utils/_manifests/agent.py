"""The agent as it is shipped to a VM, a pod or a host."""

from __future__ import annotations

import io
import zipfile
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING

from .. import _agent
from .._agent.config import Config
from .._settings.table import Settings
from .run import Run

if TYPE_CHECKING:
    # Ansible ships a module with all that it seems to import. A real import would compile the whole agent each time.
    from .._agent import main  # noqa: F401


def load_config(run: Run, settings: Settings) -> Config:
    """What is the same wherever the agent runs. It allows no change to the machine."""
    return Config(
        run_id=run.id,
        tool=settings.tool,
        gpu_count=settings.count,
        precision=settings.precision,
        profile=settings.profile,
        memory_percent=settings.memory_percent,
        duration=settings.duration,
        cycles=settings.cycles,
        sample_interval=settings.sample_interval,
        linger=None if settings.keep else settings.linger,
        metrics_address=settings.metrics_address,
        metrics_port=settings.metrics_port if settings.metrics else None,
        license_wait=settings.license_wait,
        allow_unlicensed=settings.allow_unlicensed,
    )


@cache
def agent_archive() -> bytes:
    """The agent's package as a zip file that Python can run."""
    sources = {"__main__.py": "from gpuproof_agent.main import main\n\nmain()\n"}
    for file in resources.files(_agent.__name__).iterdir():
        if file.name.endswith(".py"):
            sources[f"gpuproof_agent/{file.name}"] = file.read_text(encoding="utf-8")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
