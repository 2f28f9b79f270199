"""Install programs from conda-forge into a cache, once."""

import asyncio
import os
from pathlib import Path

import rattler
from filelock import FileLock

CONTROL_PLANE = ("kubernetes-server=1.34", "kubernetes-client=1.34", "etcd")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gpuproof"


def bin_folder(*packages):
    prefix = CACHE / "-".join(packages).replace("=", "")
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "install.lock"):
        if not (prefix / "complete").exists():
            print(f"Installing {', '.join(packages)} from conda-forge into {prefix}", flush=True)
            asyncio.run(_install(packages, prefix))
            (prefix / "complete").touch()
    return prefix / "bin"


async def _install(packages, prefix):
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=CACHE / "packages", show_progress=False)
