"""Compile the burner's kernels with CUDA 11's NVRTC, into a Python file: Ansible ships nothing else with a module."""

from __future__ import annotations

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

SOURCE = Path(__file__).with_name("burner.cu")
TARGET = SOURCE.parents[1] / "plugins/module_utils/_agent/burner/ptx.py"
# A driver refuses PTX newer than itself. The kernels use nothing newer than this, which ptxas confirms in the tests.
PTX_VERSION = "7.0"

_OPTIONS = (b"--gpu-architecture=compute_60", b"--std=c++17")


def compiled(source: str) -> str:
    folder = Path(str(metadata.distribution("nvidia-cuda-nvrtc-cu11").locate_file("nvidia/cuda_nvrtc/lib")))
    ctypes.CDLL(str(next(folder.glob("libnvrtc-builtins.so.*"))))  # NVRTC asks for it by name alone
    nvrtc = ctypes.CDLL(str(next(folder.glob("libnvrtc.so.*"))))
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), SOURCE.name.encode(), 0, None, None)

    def output(kind: str) -> str:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{kind}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{kind}")(program, text)
        return text.value.decode()

    if nvrtc.nvrtcCompileProgram(program, len(_OPTIONS), (ctypes.c_char_p * len(_OPTIONS))(*_OPTIONS)):
        raise SystemExit(output("ProgramLog"))
    return output("PTX")


def module() -> str:
    # NVRTC leaves its thread in the C locale, where Python would read every later file as ASCII.
    with ThreadPoolExecutor(1) as own_thread:
        output = own_thread.submit(compiled, SOURCE.read_text()).result()
    lines = (" ".join(line.partition("//")[0].split()) for line in output.splitlines())
    ptx = re.sub(r"(?m)^\.version .*", f".version {PTX_VERSION}", "\n".join(filter(None, lines)))
    heading = '"""The kernels of tools/burner.cu. Do not edit: `make generate` writes this file."""'
    return f'{heading}\n\nPTX = """\\\n{ptx}\n"""\n'


if __name__ == "__main__":
    TARGET.write_text(module())
