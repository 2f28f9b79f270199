"""Leave a guest that has been set up fit to be a golden image."""

from __future__ import annotations

import shutil

from . import load
from .config import Config
from .logs import UNIT
from .setup import SCRIPT_LOG
from .shell import DOWNLOADS, SetupError, Shell

# bake.sh looks for this line on the console.
BAKED = "the golden image is ready"


def seal(config: Config) -> None:
    """Check that a run will find what it needs, then remove this boot's identity and secrets."""
    shell = Shell(config)
    if not shutil.which("nvidia-smi") or not load.find_program(config):
        raise SetupError(f"the image lacks nvidia-smi or {config.tool}")
    shell.run("systemctl", "disable", UNIT)
    shell.run("cloud-init", "clean", "--logs")
    for folder in ("/etc/gpuproof", DOWNLOADS):
        shutil.rmtree(shell.path(folder), ignore_errors=True)
    shell.path(SCRIPT_LOG).unlink(missing_ok=True)
    shell.write("/etc/machine-id", b"")
    shell.attempt("sync")
    shell.attempt("fstrim", "--all")  # so that deleted files are not in the image either
