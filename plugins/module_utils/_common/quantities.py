"""Kubernetes quantities as numbers, and back."""

from __future__ import annotations

from decimal import Decimal
from functools import lru_cache

MIB = 2**20
GIB = 2**30


@lru_cache(maxsize=4096)
def quantity(value: str | int) -> Decimal:
    # Imported late, so that a missing library is reported by the module and not by Python.
    from kubernetes.utils import parse_quantity

    return Decimal(parse_quantity(value))


def amount(resource: str, value: Decimal) -> str:
    """Spell an amount of a resource for people."""
    is_count = resource.endswith("persistentvolumeclaims")  # also behind a storage class's name
    if not is_count and any(word in resource for word in ("memory", "storage", "hugepages")):
        return f"{value / GIB:.1f}Gi" if value >= GIB else f"{value / MIB:.0f}Mi"
    return f"{float(value):g}"
