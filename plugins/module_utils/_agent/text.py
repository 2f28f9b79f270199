"""Turn other programs' output into text that is safe to print."""

from __future__ import annotations

import re

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
# A URL's password and query can be credentials, and programs repeat URLs in their errors.
_URL_LOGIN = re.compile(r"(?<=://)[^\s/]+@")
_URL_QUERY = re.compile(r"(://[^\s?]{1,2000})\?[^\s\"']+")


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text)


def without_credentials(text: str) -> str:
    return _URL_QUERY.sub(r"\1?***", _URL_LOGIN.sub("***@", text)) if "://" in text else text


def plain(text: str, limit: int = 300) -> str:
    """Return one line without terminal escapes or credentials, of at most `limit` characters."""
    line = text[: limit * 8]
    if line.isprintable():  # as nearly every line is, and the search for what is not takes longer
        line = without_credentials(line).strip()
    else:
        line = _CONTROLS.sub(" ", without_credentials(without_escapes(line))).strip()
    return line if len(line) <= limit else line[: limit - 3] + "..."
