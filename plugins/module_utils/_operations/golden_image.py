"""Write a golden image's build context."""

from __future__ import annotations

from pathlib import Path

from .._common.objects import Object
from .._evidence.files import replacing
from .._findings.finding import FindingsError
from .._manifests.golden_image import build_context
from .._preflight import combinations
from .._settings.schema import Settings


def write_build_context(settings: Settings, check_mode: bool) -> Object:
    if refusals := combinations.check(settings, device_name=""):
        raise FindingsError(*refusals)
    folder = Path(settings.build_dir).absolute()
    files = {folder / name: text for name, text in build_context(settings).items()}
    stale = {path: text for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text}
    for path, text in {} if check_mode else stale.items():
        with replacing(path) as file:
            Path(file.name).chmod(0o600)  # the user data can hold a proxy's password
            file.write(text)
    return {"changed": bool(stale), "build_dir": str(folder)}
