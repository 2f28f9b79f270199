"""The process that loads one GPU, round after round."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any, NamedTuple

from ..._protocol.agent_config import PROFILES
from ..._tools.precisions import PRECISIONS
from . import cublas
from .compute import Compute, Kernels, Multiplier, choose_size, footprint
from .cuda import OUT_OF_MEMORY, CudaDevice, CudaDriver, Failure, Stream
from .memory import Memory
from .pcie import Pcie
from .phase import IN_FLIGHT, MIB, LoadPhase

FEWEST_STEPS = 2
MOST_STEPS = 1000
# Left free whatever the share, for what the driver and cuBLAS allocate as they go.
RESERVE = 128 * MIB
TENSOR_FORMATS_FROM = (8, 0)
CUDA_13_FROM = (7, 5)

_NO_ROOM = ("gpu-memory", f"cuda {OUT_OF_MEMORY}", f"cublas {cublas.ALLOC_FAILED}")


class WorkerDevice(NamedTuple):
    gpu: int
    bus_id: str
    visible: str = ""  # on a machine with MIG, the UUID that CUDA must be given


class Order(NamedTuple):
    seconds: int
    profile: str
    precision: str
    memory_percent: int
    cublas_folders: list[str]
    targets: list[WorkerDevice]


class Worker:
    def __init__(self, order: Order, target: WorkerDevice, tell: Callable[..., None]) -> None:
        self._order = order
        self._tell = tell
        self._chance = random.Random()
        self._seconds = PROFILES[order.profile]
        self._device = CudaDevice(CudaDriver(), target.bus_id)
        if " MIG " in self._device.name and not target.visible:
            raise Failure("no-device", f"CUDA has {self._device.name}, and nvidia-smi -L lists no MIG instance")
        self._legs = self._prepare()
        self._steps = dict.fromkeys(self._legs, FEWEST_STEPS)

    def run(self, is_time_up: Callable[[], bool]) -> None:
        self._queue()  # a short round, to learn how many steps fill one
        self._collect()
        for _ in range(IN_FLIGHT - 1):
            self._queue()
        while not (is_time_up() and all(leg.covered for leg in self._legs.values())):
            self._queue()
            self._collect()
        for _ in range(IN_FLIGHT - 1):
            self._collect()
        self._device.close()

    def _queue(self) -> None:
        for name, leg in self._legs.items():
            leg.queue(self._steps[name])

    def _collect(self) -> None:
        outcomes = {name: leg.collect() for name, leg in self._legs.items()}
        for name, outcome in outcomes.items():
            fitting = round(self._seconds[name] / max(outcome.seconds_per_step, 1e-6))
            self._steps[name] = max(FEWEST_STEPS, min(MOST_STEPS, fitting))
        self._tell(
            "round",
            checks=sum(outcome.checks for outcome in outcomes.values()),
            figures={name: round(value, 3) for each in outcomes.values() for name, value in each.figures.items()},
            wrong=[wrong for outcome in outcomes.values() for wrong in outcome.wrong],
        )

    def _prepare(self) -> dict[str, LoadPhase]:
        order = self._order
        device = self._device
        chance = self._chance
        stream = Stream(device)
        legs = dict[str, LoadPhase]()
        path = ""
        notes = []
        if "compute" in self._seconds:
            multiplier, n = self._choose_multiplier(stream)
            path = multiplier.name
            notes.append(f"{order.precision} matrices of {n} by {n}, with {path}")
        room = self._room()
        if "pcie" in self._seconds:
            legs["pcie"] = pcie = Pcie(Stream(device), room // 16, chance)
            room -= pcie.size
        if "compute" in self._seconds:
            least = footprint(n, PRECISIONS[order.precision])
            own = least if "memory" in self._seconds else max(least, room)
            legs["compute"] = compute = Compute(stream, multiplier, order.precision, n, own, chance)
            room -= compute.size
        if "memory" in self._seconds:
            legs["memory"] = memory = Memory(stream, room, chance)
            notes.append(f"patterns in {memory.size / MIB:.0f} MiB")
        self._tell("ready", path=path, text=", ".join([device.name, *notes]))
        return legs

    def _room(self) -> int:
        free = self._device.free_memory()
        return min(free * self._order.memory_percent // 100, free - min(RESERVE, free // 8))

    def _size(self, stream: Stream, multiplier: Multiplier) -> int:
        """The matrices leave half of the room to the other legs, or to what cuBLAS takes on its first use."""
        return choose_size(stream, multiplier, PRECISIONS[self._order.precision], self._room() // 2)

    def _choose_multiplier(self, stream: Stream) -> tuple[Multiplier, int]:
        name = self._order.precision
        device = self._device
        precision = PRECISIONS[name]
        if precision.needs_cublas:  # on an older GPU, cuBLAS would quietly use FP32
            device.require(TENSOR_FORMATS_FROM, "precision", name)
        if functions := self._load_cublas():
            library = cublas.Cublas(functions, stream, precision)
            try:
                library.open()
                return library, self._size(stream, library)
            except Failure as failure:
                # The GPU is well, or the driver would have said so. cuBLAS lacks room, or does not know the card.
                if failure.cause not in _NO_ROOM and not failure.cause.startswith("cublas"):
                    raise
                if precision.needs_cublas:
                    cause = "gpu-memory" if failure.cause in _NO_ROOM else "no-cublas"
                    raise Failure(cause, f"{name} needs cuBLAS, which does not start: {failure}") from None
                self._tell("cublas-unusable", text=str(failure))
                library.close()
        elif precision.needs_cublas:
            newest = device.driver.cuda_major()
            raise Failure("no-cublas", f"{name} needs cuBLAS, and there is none for CUDA {newest} or earlier")
        kernels = Kernels(stream, name)
        return kernels, self._size(stream, kernels)

    def _load_cublas(self) -> dict[str, Any] | None:
        newest = self._device.driver.cuda_major()
        if self._device.capability < CUDA_13_FROM:
            newest = min(newest, 12)
        return cublas.load(newest, self._order.cublas_folders)
