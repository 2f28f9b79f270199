"""Install the control plane's programs from conda-forge into a cache, once."""

import asyncio
import os
from pathlib import Path

import rattler
from filelock import FileLock

PACKAGES = ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gpuproof"


def bin_folder():
    prefix = CACHE / "-".join(PACKAGES).replace("=", "")
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "install.lock"):
        if not (prefix / "complete").exists():
            print(f"Installing {', '.join(PACKAGES)} from conda-forge into {prefix}", flush=True)
            asyncio.run(_install(prefix))
            (prefix / "complete").touch()
    return prefix / "bin"


async def _install(prefix):
    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=CACHE / "packages", show_progress=False)
