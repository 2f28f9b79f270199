"""Load the cores: multiply the same two matrices over and over, and check every product."""

from __future__ import annotations

import ctypes
import itertools
import random
import struct
from collections import deque
from typing import Protocol

from ..._tools.precisions import PRECISIONS, Precision
from .cuda import THREADS, Failure, Stream
from .matrices import EXACT_EVERY, Matrix, expected
from .phase import BYTES_PER_THREAD, IN_FLIGHT, MIB, POISON, QUAD, Counter, LoadPhase, PhaseResult, Wrong, giga, take

TILE = 128  # of our own kernels, and so the smallest matrix
LARGEST = 8192
# A slow GPU gets smaller matrices: a display's watchdog ends a kernel after a few seconds.
LONGEST_PRODUCT_SECONDS = 0.25
SAMPLES_PER_COLUMN = 16

# The exponent's bits in the even and the odd words of a product.
_EXPONENTS = {"f": (0x7F800000, 0x7F800000), "d": (0, 0x7FF00000)}


class Multiplier(Protocol):
    name: str
    interleaved: tuple[bool, bool]  # how it wants each matrix; see the kernel `spread`
    rounding: float

    def multiply(self, a: int, b: int, product: int, n: int) -> None: ...


class Kernels:
    """Our own, for a machine that has only the driver."""

    name = "kernels"

    def __init__(self, stream: Stream, precision: str) -> None:
        self._stream = stream
        self._kernel = f"multiply_{precision}"
        self.interleaved = (True, True)
        self.rounding = 0.01 if precision == "half" else 0.0  # of its short sums in FP16

    def multiply(self, a: int, b: int, product: int, n: int) -> None:
        self._stream.launch(self._kernel, (n // TILE) ** 2 * THREADS, a, b, product, n)


def footprint(n: int, precision: Precision) -> int:
    """Of the two inputs, the first product, and one more."""
    return 2 * n * n * (precision.input_size + precision.output_size)


def choose_size(stream: Stream, multiplier: Multiplier, precision: Precision, room: int) -> int:
    """The largest that fits and is quick enough. Trying it also makes cuBLAS take what memory it needs."""
    n = TILE
    device = stream.device
    if footprint(n, precision) > room:
        raise Failure("gpu-memory", f"{room / MIB:.1f} MiB is no room for the smallest matrices")
    while True:
        inputs = device.allocate(n * n * precision.input_size)
        product = device.allocate(n * n * precision.output_size)
        try:
            stream.fill(inputs, 0, n * n * precision.input_size)
            marks = [stream.mark()]
            for _ in range(3):  # the first may load a kernel, and on a shared card any may lose its turn
                multiplier.multiply(inputs, inputs, product, n)
                marks.append(stream.mark())
            seconds = min(stream.wait(marks))
        finally:
            device.free(inputs, product)
        if n == LARGEST or footprint(2 * n, precision) > room or 8 * seconds > LONGEST_PRODUCT_SECONDS:
            return n
        n *= 2


class Compute(LoadPhase):
    def __init__(
        self, stream: Stream, multiplier: Multiplier, precision: str, n: int, room: int, chance: random.Random
    ) -> None:
        """The products take turns in as much of `room` as the inputs leave."""
        self._stream = stream
        self._multiplier = multiplier
        self._n = n
        self._chance = chance
        self._precision = kind = PRECISIONS[precision]
        self._bytes = n * n * kind.output_size
        device = stream.device
        self._matrices = Matrix(n, kind, chance), Matrix(n, kind, chance)
        self._a, self._b = map(self._place, self._matrices, multiplier.interleaved)
        reports = [(Counter(stream, chance), device.pinned(2 * n * kind.output_size)) for _ in range(IN_FLIGHT)]
        self._reports = itertools.cycle(reports)
        self._queued: deque[tuple[Counter, int, list[int], list[int]]] = deque()

        self._first = device.allocate(self._bytes)
        pieces = take(device, room - footprint(n, kind) + self._bytes, max(self._bytes, 256 * MIB), self._bytes)
        products = [address + at for address, size in pieces for at in range(0, size, self._bytes)]
        self.size = footprint(n, kind) + (len(products) - 1) * self._bytes
        self._products = itertools.cycle(products)
        for address, size in ((self._first, self._bytes), *pieces):
            stream.fill(address, POISON, size)
        self._has_first = False

    def queue(self, steps: int) -> None:
        stream = self._stream
        n = self._n
        (counter, samples) = next(self._reports)
        if not self._has_first:  # only now is all memory taken, and cuBLAS as it will be for the others
            self._multiplier.multiply(self._a, self._b, self._first, n)
            self._has_first = True
        column_bytes = n * self._precision.output_size
        columns = [self._chance.randrange(0, n, EXACT_EVERY), self._chance.randrange(n)]
        ctypes.memset(samples, 0xFF, len(columns) * column_bytes)
        counter.reset()
        marks = []
        for step, product in enumerate(itertools.islice(self._products, steps), 1):
            marks.append(stream.mark())
            self._multiplier.multiply(self._a, self._b, product, n)
            marks.append(stream.mark())
            for place, column in enumerate(columns if step == steps else []):
                stream.download(samples + place * column_bytes, product + column * column_bytes, column_bytes)
            counter.plant(product, self._bytes)
            arguments = (product, self._first, self._bytes // QUAD, *_EXPONENTS[self._precision.output])
            stream.launch("compare", self._bytes // BYTES_PER_THREAD, *arguments, counter.address)
        counter.fetch()
        self._queued.append((counter, samples, columns, [*marks, stream.mark()]))

    def collect(self) -> PhaseResult:
        counter, samples, columns, marks = self._queued.popleft()
        seconds = self._stream.wait(marks)
        steps = len(seconds) // 2
        wrong = counter.judge("compute", "words of a product that differ from the first")
        figures = {"throughput": giga(steps * 2 * self._n**3, sum(seconds[0::2]))}
        return PhaseResult(steps, sum(seconds) / steps, figures, wrong + self._against_the_cpu(samples, columns))

    def _against_the_cpu(self, samples: int, columns: list[int]) -> list[Wrong]:
        n = self._n
        kind = self._precision
        texts = []
        cells = memoryview(ctypes.string_at(samples, len(columns) * n * kind.output_size))
        for place, column in enumerate(columns):
            rows = range(0, n, 1 if column % EXACT_EVERY else EXACT_EVERY)
            for row in self._chance.sample(rows, min(len(rows), SAMPLES_PER_COLUMN)):
                (seen,) = struct.unpack_from(kind.output, cells, (place * n + row) * kind.output_size)
                right, leeway = expected(*self._matrices, row, column, kind, self._multiplier.rounding)
                if not abs(seen - right) <= leeway:  # so written that a NaN fails
                    texts.append(f"row {row}, column {column} is {seen!r}, and the CPU makes it {right!r}")
        return [Wrong("reference", len(texts), texts[0])] if texts else []

    def _place(self, matrix: Matrix, interleaved: bool) -> int:
        stream = self._stream
        device = self._stream.device
        n = self._n
        size = self._precision.input_size
        starts = struct.pack(f"{n}I", *matrix.starts)
        content = starts + self._precision.pack(matrix.pool)
        on_host = device.pinned(len(content))
        on_gpu = device.allocate(len(content))
        ctypes.memmove(on_host, content, len(content))
        stream.upload(on_gpu, on_host, len(content))
        address = device.allocate(n * n * size)
        stream.launch("spread", n * n, address, on_gpu + len(starts), on_gpu, n, size // 2, interleaved)
        device.free(on_gpu)
        return address
