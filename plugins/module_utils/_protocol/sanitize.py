"""Turn other programs' output into text that is safe to print."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")
# A URL's password and query can be credentials, and programs repeat URLs in their errors.
_URL_LOGIN = re.compile(r"(?<=://)[^\s/]+@")
_URL_QUERY = re.compile(r"(://[^\s?]{1,2000})\?[^\s\"']+")
HIDDEN = "***"
# Hiding shorter text would garble a message. Text of middling length is hidden only as a whole word.
_SHORTEST_SECRET = 4
_SHORTEST_INSIDE_WORDS = 8


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text)


def without_credentials(text: str) -> str:
    return _URL_QUERY.sub(r"\1?***", _URL_LOGIN.sub("***@", text)) if "://" in text else text


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """Hide known secrets in another program's message, also where it has quoted them or only one of their lines."""
    forms = {form.strip() for secret in secrets for form in (secret, json.dumps(secret)[1:-1], *secret.splitlines())}
    for form in sorted(forms, key=len, reverse=True):
        if len(form) >= _SHORTEST_INSIDE_WORDS:
            text = text.replace(form, HIDDEN)
        elif len(form) >= _SHORTEST_SECRET:
            text = re.sub(rf"(?<![\w-]){re.escape(form)}(?![\w-])", HIDDEN, text)
    return text


def plain(text: str, limit: int = 300) -> str:
    """Return one line without terminal escapes or credentials, of at most `limit` characters."""
    line = text[: limit * 8]
    if line.isprintable():  # as nearly every line is, and the search for what is not takes longer
        line = without_credentials(line).strip()
    else:
        line = _CONTROLS.sub(" ", without_credentials(without_escapes(line))).strip()
    return line if len(line) <= limit else line[: limit - 3] + "..."
