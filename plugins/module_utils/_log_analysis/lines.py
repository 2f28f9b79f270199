"""From a file as someone saved it to the lines that the tool wrote."""

from __future__ import annotations

import json
import re

from .._protocol.sanitize import without_escapes

_ISO_TIME = r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+]\d\d:?\d\d)?"
_JOURNAL_TIME = rf"(?:\w{{3}} [ \d]\d [\d:.]{{8,}}|{_ISO_TIME}|\w{{3}} \d{{4}}-\d\d-\d\d [\d:]+ \S+|\[ *[\d.]+\])"
_PREFIX = re.compile(
    r"(?:\[pod/\S+\] )?"  # kubectl logs --prefix
    rf"(?:{_JOURNAL_TIME} [-\w.]+ (?:kernel|\S+\[\d+\]): "  # journalctl and syslog
    rf"|{_ISO_TIME} (?:std(?:out|err) [FP] )?)?"  # kubectl logs --timestamps, and the kubelet's own files
)
# The start of a line of dmesg, with or without -T, or of the journal.
_LOG_LINE = re.compile(
    rf"(?m)^(?:\[ *\d+\.\d+\] |\[\w{{3}} \w{{3}} [ \d]\d [\d:]+ \d{{4}}\] |{_JOURNAL_TIME} [-\w.]+ \S+: |kernel: )"
)


def decode(content: bytes) -> str:
    # This tells UTF-8 from UTF-16, with or without a byte-order mark.
    return without_escapes(content.decode(json.detect_encoding(content), errors="replace"))


def split(text: str) -> list[str]:
    """gpu-burn ends its records with a carriage return alone."""
    messages = (_unwrapped(line[prefix.end() :]) for line in text.split("\n") if (prefix := _PREFIX.match(line)))
    return [part for message in messages for part in re.split("[\r\n]", message) if part.strip()]


def is_system_log(text: str) -> bool:
    return bool(_LOG_LINE.search(text))


def _unwrapped(line: str) -> str:
    """The message of a line of journalctl -o json."""
    if not (line.startswith("{") and '"MESSAGE"' in line):
        return line
    try:
        message = json.loads(line)["MESSAGE"]
        return bytes(message).decode(errors="replace") if isinstance(message, list) else str(message)
    except (ValueError, KeyError, TypeError):
        return line
