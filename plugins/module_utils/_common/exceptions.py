"""Describe an exception without its message. Libraries quote the value that they refuse, and it may be a secret."""

from __future__ import annotations

import traceback

# Python words these from the names in the code, and never from data.
_ABOUT_CODE = (AttributeError, ImportError, IndexError, NameError, ZeroDivisionError)
_FRAMES = 4


def described(error: BaseException) -> str:
    """Return the error's type, with its reason if that cannot hold a secret."""
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:  # unlike the message, this lacks the file's name
        return f"{name}: {error.strerror}"
    return f"{name}: {error}" if isinstance(error, _ABOUT_CODE) else name


def last_frames(error: BaseException) -> list[str]:
    """Return the lines of code that raised the error, the innermost last."""
    frames = traceback.extract_tb(error.__traceback__)[-_FRAMES:]
    return [f"{frame.filename}:{frame.lineno} in {frame.name}: {frame.line}" for frame in frames]


def network_reason(error: BaseException) -> str:
    """Return the system's reason for a failed request, such as "Connection refused", from under urllib3's wrappers."""
    while not isinstance(error, OSError):
        wrapped = (getattr(error, "reason", None), *error.args, error.__cause__, error.__context__)
        inner = next((item for item in wrapped if isinstance(item, BaseException)), None)
        if inner is None:
            return described(error)
        error = inner
    return error.strerror or str(error) or described(error)
