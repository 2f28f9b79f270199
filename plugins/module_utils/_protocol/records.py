"""The line format that carries evidence over a console that loses, repeats and garbles lines.

    GPUPROOF1 <run id> <agent start id> <sequence> <kind> <JSON> <CRC-32>

The agent writes it and the controller reads it, so both directions live here.
"""

from __future__ import annotations

import base64
import json
import re
import zlib
from collections.abc import Container
from typing import Any, NamedTuple

MARKER = "GPUPROOF1"
PART_LENGTH = 600

_BODY = re.compile(r"(\S+) (\S+) (\d{1,15}) ([a-z]+) (\{.*\}) ([0-9a-f]{8})")


class Record(NamedTuple):
    run_id: str
    start_id: str
    sequence: int
    kind: str
    payload: dict[str, Any]


def encode(record: Record) -> str:
    # Escaped, so that a journal line that quotes a record cannot be taken for one.
    payload = _compact(record.payload).replace(MARKER, "\\u0047" + MARKER[1:])
    body = f"{record.run_id} {record.start_id} {record.sequence} {record.kind} {payload}"
    return f"{MARKER} {body} {_checksum(body)}"


def decode(line: str, kinds: Container[str] | None = None) -> list[Record]:
    """Return the intact records in a console line, whatever else shares the line.

    With `kinds`, the others come without their payload, which is most of the cost of reading a long log.
    """
    records = []
    for candidate in line.split(MARKER + " ")[1:]:
        match = _BODY.match(candidate)
        if match and _checksum(candidate[: match.end(5)]) == match[6]:
            run_id, start_id, sequence, kind = match.group(1, 2, 3, 4)
            try:
                payload = json.loads(match[5]) if kinds is None or kind in kinds else {}
            except ValueError:
                continue
            records.append(Record(run_id, start_id, int(sequence), kind, payload))
    return records


def pack(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Cut a document into short payloads. Equal documents give equal parts, so repeats fill gaps."""
    text = base64.b64encode(zlib.compress(_compact(document).encode())).decode()
    pieces = [text[at : at + PART_LENGTH] for at in range(0, len(text), PART_LENGTH)]
    digest = _checksum(text)
    return [{"id": digest, "part": n, "of": len(pieces), "data": piece} for n, piece in enumerate(pieces)]


def unpack(pieces: list[str]) -> dict[str, Any]:
    # The limit keeps a hostile guest from exhausting the controller's memory.
    text = zlib.decompressobj().decompress(base64.b64decode("".join(pieces)), 4 << 20)
    document: dict[str, Any] = json.loads(text)
    return document


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
