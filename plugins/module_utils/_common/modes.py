"""Where a load can run: the values of gpu_mode."""

from __future__ import annotations

from typing import Final, Literal

Mode = Literal["passthrough", "vgpu", "container", "host"]

PASSTHROUGH: Final = "passthrough"
VGPU: Final = "vgpu"
CONTAINER: Final = "container"
HOST: Final = "host"
