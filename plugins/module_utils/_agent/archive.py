"""Pack the agent and the packages that it imports into one zip file."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any

# These hold only code for Python 3.9 and its standard library.
PACKAGES = ("_protocol", "_telemetry", "_tools", "_agent")


@cache
def agent_archive() -> bytes:
    """Return the agent as a zip file that Python can run."""
    sources = {
        "__main__.py": "from gpuproof_agent._agent.main import main\n\nmain()\n",
        "gpuproof_agent/__init__.py": "",
    }
    parent = __name__.rsplit(".", 2)[0]
    for package in PACKAGES:
        sources.update(_sources(resources.files(f"{parent}.{package}"), f"gpuproof_agent/{package}"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _sources(folder: Any, path: str) -> Iterator[tuple[str, str]]:
    for item in folder.iterdir():
        if item.is_dir():
            yield from _sources(item, f"{path}/{item.name}")
        elif item.name.endswith(".py"):
            yield f"{path}/{item.name}", item.read_text(encoding="utf-8")
