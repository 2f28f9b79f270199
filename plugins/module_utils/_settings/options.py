"""Say what is wrong with a task's options. Ansible's own messages quote the value, which may be a secret."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._findings.finding import Finding, finding
from .._findings.subject import Subject
from .argspec import LEFT_OUT
from .validation import KINDS, is_quotable, refused_value

_FIX = "Correct the task's option; ansible-doc lists the module's options."


def refusals(spec: Mapping[str, Any], given: Mapping[str, Any], fix: str = _FIX, module: str = "") -> list[Finding]:
    """Return a finding for each option that the argument spec refuses or does not have."""
    problems = {}
    unknown = set(given)
    for name, option in spec.items():
        values = {key: given[key] for key in (name, *option.get("aliases", ())) if key in given}
        unknown -= set(values)
        if ArgumentSpecValidator({name: option}).validate(values).error_messages:
            value = None if option.get("no_log") else values.get(name)
            problems[name] = f"{name} must be {_expectation(option)}{refused_value(value)}."
    for key in sorted(unknown, key=str):
        name = key if is_quotable(key) else "of that name"
        problems[name] = f"There is no option {name}."
    instead = LEFT_OUT.get(module, {})
    return [
        finding("setting-invalid", Subject("setting", name), summary, fix=instead.get(name, fix))
        for name, summary in problems.items()
    ]


def _expectation(option: Mapping[str, Any]) -> str:
    if "choices" in option:
        return "one of " + ", ".join(option["choices"])
    if "options" in option:
        return "a mapping with valid values for any of " + ", ".join(option["options"])
    if option.get("elements") == "dict":
        return "a list of mappings"
    return KINDS[option.get("type", "str")]
