"""Evaluate Kubernetes' label selectors and node selector terms."""

from __future__ import annotations

from .._common.objects import Object


def matches(labels: dict[str, str], selector: Object) -> bool:
    expressions = selector.get("matchExpressions", [])
    has_labels = selector.get("matchLabels", {}).items() <= labels.items()
    return has_labels and all(_holds(labels.get(test["key"]), test) for test in expressions)


def matches_node(name: str, labels: dict[str, str], term: Object) -> bool:
    tests = [(labels, test) for test in term.get("matchExpressions", [])]
    tests += [({"metadata.name": name}, test) for test in term.get("matchFields", [])]
    return bool(tests) and all(_holds(values.get(test["key"]), test) for values, test in tests)


def _holds(value: str | None, test: Object) -> bool:
    operator = test["operator"]
    values = test.get("values", [])
    if operator in ("Gt", "Lt"):
        if value is None or not value.isdigit():
            return False
        return int(value) > int(values[0]) if operator == "Gt" else int(value) < int(values[0])
    present = value in values if operator in ("In", "NotIn") else value is not None
    return present == (operator in ("In", "Exists"))
