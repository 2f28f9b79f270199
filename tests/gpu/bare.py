"""What the burner is measured against: plain loops, timed by the wall clock. They share only its bindings."""

import ctypes
import random
import time
from ctypes import byref, c_double, c_float, c_size_t, c_uint64, c_void_p

from ansible_collections.gpuproof.core.plugins.module_utils._agent.burner import cublas, cuda
from ansible_collections.gpuproof.core.plugins.module_utils._protocol.agent_config import AgentConfig
from ansible_collections.gpuproof.core.plugins.module_utils._tools.precisions import PRECISIONS


def per_second(device, work, seconds):
    """How often the GPU does `work` in a second, with about a second of it queued at a time."""

    def timed(count):
        began = time.perf_counter()
        for _ in range(count):
            work()
        device.synchronize()
        return time.perf_counter() - began

    timed(1)
    count, done, spent = max(1, int(1 / timed(1))), 0, 0
    while spent < seconds:
        done, spent = done + count, spent + timed(count)
    return done / spent


def gemm_gflops(device, precision, seconds):
    """With the burner's types, on random inputs, since zeros draw less power and so run faster."""
    kind, stream = PRECISIONS[precision], cuda.Stream(device)
    library = cublas.load(
        device.driver.cuda_major() if device.capability >= (7, 5) else 12, cublas.folders(AgentConfig(""))
    )
    handle = c_void_p()
    assert library["cublasCreate_v2"](byref(handle)) == library["cublasSetStream_v2"](handle, stream.handle) == 0
    n = 8192
    while n * n * (2 * kind.input_size + kind.output_size) > 0.8 * device.free_memory():
        n //= 2
    size = n * n * kind.input_size
    a, b, c = device.allocate(size), device.allocate(size), device.allocate(n * n * kind.output_size)
    noise = kind.pack([random.uniform(-1, 1) for _ in range(100_003)])
    pinned = device.pinned(len(noise))
    ctypes.memmove(pinned, noise, len(noise))
    for address in (a, b):
        for at in range(0, size, len(noise)):
            stream.upload(address + at, pinned, min(len(noise), size - at))
    one, zero = ((c_double if precision == "double" else c_float)(value) for value in (1, 0))
    arguments = (handle, int(kind.tensor_cores), 0, n, n, n, byref(one), a, kind.input_type, n, b, kind.input_type, n)
    arguments += (byref(zero), c, kind.output_type, n, kind.compute_type, -1)

    def multiply():
        assert library["cublasGemmEx"](*arguments) == 0

    rate = per_second(device, multiply, seconds)
    library["cublasDestroy_v2"](handle)
    device.free(a, b, c)
    return rate * 2 * n**3 / 1e9


def copy_gbs(device, seconds):
    """Bytes read and written by copies from device to device."""
    name, stream = "cuMemcpyDtoDAsync_v2", cuda.Stream(device)
    call = cuda.bind(cuda.LIBRARY, {name: [c_uint64, c_uint64, c_size_t, c_void_p]})[name]
    size = min(1 << 30, device.free_memory() // 4 // 4096 * 4096)
    source, target = device.allocate(size), device.allocate(size)

    def copy():
        assert call(target, source, size, stream.handle) == 0

    rate = per_second(device, copy, seconds)
    device.free(source, target)
    return rate * 2 * size / 1e9
