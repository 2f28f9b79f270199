"""Walk the folders and archives that the user has named. Archives are read as streams, and nothing is written."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from .._common.quantities import MIB
from .reading import Unusable

LARGEST_FILE = 100 * MIB
# For each path that is named. A sosreport has thousands of small files.
MOST_BYTES = 1024 * MIB
MOST_FILES = 50_000
# Each compression and each archive is a layer, so a .gz in a .tar.xz in a .zip has four.
MOST_LAYERS = 6

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZIP = b"PK\x03\x04"
_OFFICE_FILE = ("it is a workbook or a document", "Save it as CSV or as text.")
_UNREAD_FORMS = {
    b"\x28\xb5\x2f\xfd": ("it is compressed with Zstandard", "Unpack it with zstd -d."),
    b"\x04\x22\x4d\x18": ("it is compressed with LZ4", "Unpack it with lz4 -d."),
    b"7z\xbc\xaf": ("it is a 7z archive", "Unpack it with 7z x."),
    b"Rar!\x1a": ("it is a RAR archive", "Unpack it with unrar x."),
    b"LPKSHHRH": ("it is a binary journal", "Save it as text with journalctl --all --file."),
    b"\xd0\xcf\x11\xe0": _OFFICE_FILE,
}
# zipfile raises RuntimeError for an encrypted member or a compression that it lacks, and ValueError for a bad name.
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
_CUT_IT_DOWN = "Cut it down to the time of the test."
_NAME_FEWER = "Name only the logs of one test in gpu_logs."


class SavedFile(NamedTuple):
    path: PurePosixPath  # as the result names it. An archive counts as a folder.
    content: bytes = b""
    problem: Unusable | None = None  # why it has no content


class TooMuch(Exception):
    """A folder or an archive as a whole is over a limit. The arguments are the cause and the fix."""


class Walk:
    """One pass over a named path, held to the limits."""

    def __init__(self) -> None:
        self._bytes = 0
        self._files = 0
        self._seen: set[tuple[int, int]] = set()

    def files(self, place: Path, path: PurePosixPath) -> Iterator[SavedFile]:
        """Yield each file at that place on the disk. Links are followed, and what they repeat is read once."""
        self._count_a_file()
        try:
            status = place.stat()
            if (status.st_dev, status.st_ino) in self._seen:
                return
            self._seen.add((status.st_dev, status.st_ino))
            if stat.S_ISDIR(status.st_mode):
                for child in sorted(place.iterdir(), key=lambda child: (os.path.islink(child), child.name)):
                    if not _is_hidden(child.name):
                        yield from self.files(child, path / child.name)
            elif stat.S_ISREG(status.st_mode):
                with place.open("rb") as stream:
                    yield from self._unpacked(stream, path, 0, status.st_size)
        except OSError as error:
            link = f", a link to {os.readlink(place)}" if os.path.islink(place) else ""
            problem = Unusable(f"{place}{link}: {error.strerror}", "Correct gpu_logs, or make the file readable.")
            yield SavedFile(path, problem=problem)

    def _spend(self, size: int) -> None:
        """Count bytes that were read from the disk or unpacked."""
        self._check_room_for(size)
        self._bytes += size

    def _check_room_for(self, size: int) -> None:
        if self._bytes + size > MOST_BYTES:
            raise TooMuch(f"it holds over {MOST_BYTES // MIB} MiB", _NAME_FEWER)

    def _count_a_file(self) -> None:
        self._files += 1
        if self._files > MOST_FILES:
            raise TooMuch(f"it holds over {MOST_FILES} files", _NAME_FEWER)

    def _unpacked(self, raw: Any, path: PurePosixPath, layers: int, size: int = 0) -> Iterator[SavedFile]:
        """Yield the file, or the files in it. `size` is 0 where only reading can tell."""
        try:
            head = raw.read(tarfile.BLOCKSIZE)
            decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), None)
            is_tar = head[257:262] == b"ustar"
            is_zip = head.startswith(_ZIP)
            if layers >= MOST_LAYERS and (decompress or is_tar or is_zip):
                raise Unusable(f"it is packed more than {MOST_LAYERS} layers deep", "Unpack the outer archive.")
            if unread := next((form for magic, form in _UNREAD_FORMS.items() if head.startswith(magic)), None):
                raise Unusable(*unread)
            stream = io.BufferedReader(_Resumed(head, raw))
            if is_tar:
                yield from self._tar(stream, path, layers + 1)
            elif decompress:
                yield from self._unpacked(decompress(stream), path, layers + 1)
            elif is_zip:  # its table of contents is at its end, so one that is inside an archive is held in memory
                yield from self._zip(io.BytesIO(self._whole(stream, size)) if layers else raw, path, layers + 1)
            else:
                yield SavedFile(path, self._whole(stream, size))
        except Unusable as problem:
            yield SavedFile(path, problem=problem)
        except _DAMAGE as error:
            yield _damaged(path, error)

    def _whole(self, stream: io.BufferedIOBase, size: int) -> bytes:
        content = io.BytesIO()
        while size <= LARGEST_FILE and (chunk := stream.read(MIB)):
            self._spend(content.write(chunk))
            size = max(size, content.tell())
        if size > LARGEST_FILE:
            raise Unusable(f"it is larger than {LARGEST_FILE // MIB} MiB", _CUT_IT_DOWN)
        return content.getvalue()

    def _tar(self, stream: io.BufferedIOBase, path: PurePosixPath, layers: int) -> Iterator[SavedFile]:
        names = set()
        links = {}
        source = _Metered(stream, self._spend)
        with tarfile.open(fileobj=source, mode="r|") as archive:
            for member in archive:
                self._count_a_file()
                name = _inside(member.name)
                names |= {name, *name.parents}
                if any(map(_is_hidden, name.parts)):
                    continue
                if member.issym():
                    links[name] = member.linkname
                elif member.isfile():
                    # To reach the next member, all of this one must be unpacked, even if it is too large to read.
                    self._check_room_for(member.size)
                    source.is_counting = False
                    yield from self._unpacked(archive.extractfile(member), path / name, layers, member.size)
                    source.is_counting = True
        # tarfile also stops without a word at a header that is cut off or garbled. The real end is all zeros.
        if source.size < archive.offset + tarfile.BLOCKSIZE or source.has_data_after(archive.offset):
            raise tarfile.ReadError("it breaks off before its end")
        for name, target in links.items():
            if PurePosixPath(posixpath.normpath(name.parent / target)) not in names:
                problem = Unusable(f"it links to {target}, which is not in the archive", "Pack it with tar -h.")
                yield SavedFile(path / name, problem=problem)

    def _zip(self, stream: Any, path: PurePosixPath, layers: int) -> Iterator[SavedFile]:
        with zipfile.ZipFile(stream) as archive:
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise Unusable(*_OFFICE_FILE)
            for member in archive.infolist():
                self._count_a_file()
                name = _inside(member.filename.replace("\\", "/"))
                if member.is_dir() or any(map(_is_hidden, name.parts)):
                    continue
                try:
                    with archive.open(member) as inner:
                        yield from self._unpacked(inner, path / name, layers, member.file_size)
                except _DAMAGE as error:
                    yield _damaged(path / name, error)


class _Resumed(io.RawIOBase):
    """A stream with the bytes put back that were read to tell its form."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _Metered(io.RawIOBase):
    """A tar's stream, which counts what is read between its members: their headers, and what is skipped."""

    def __init__(self, stream: io.BufferedIOBase, spend: Callable[[int], None]) -> None:
        self.is_counting = True
        self.size = 0
        self._data_ends = 0
        self._stream = stream
        self._spend = spend

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        if data := bytes(buffer[:size]).rstrip(b"\0"):
            self._data_ends = self.size + len(data)
        self.size += size
        if self.is_counting:
            self._spend(size)
        return size

    def has_data_after(self, offset: int) -> bool:
        """Return whether anything but zeros follows that offset. Reading on makes a decompressor check its sum."""
        while self.read(MIB):
            pass
        return self._data_ends > offset


def _inside(name: str) -> PurePosixPath:
    """Return a member's name as a path under its archive."""
    return PurePosixPath(posixpath.normpath(f"/{name}").lstrip("/"))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "lost+found")


def _damaged(path: PurePosixPath, error: Exception) -> SavedFile:
    problem = Unusable(f"it is an archive that is damaged or encrypted ({error})", "Copy it again, or unpack it.")
    return SavedFile(path, problem=problem)
