"""Read what another release has stored."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


def from_dict(cls: Callable[..., T], data: Mapping[str, Any]) -> T:
    """Build a dataclass or a named tuple from stored fields, ignoring those that a later release has added."""
    known = _fields_of(cls)
    return cls(**{name: value for name, value in data.items() if name in known})


def _fields_of(cls: Any) -> Any:
    return getattr(cls, "__dataclass_fields__", None) or cls._fields
