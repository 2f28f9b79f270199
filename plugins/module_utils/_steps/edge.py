"""Raise inside, and turn it into findings once, here."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._cluster.client import ApiError
from .._cluster.console import ConsoleError
from .._data import Object
from .._findings.model import Finding, Stop, errors, finding
from .._report.text import failure_message
from .._settings.check import parse_options
from .._settings.specs import argument_spec
from .._settings.table import Settings

_PUBLIC_IN_KUBECONFIG = ("apiVersion", "kind", "current-context", "name", "namespace", "cluster", "user", "server")


def findings_of(error: Exception) -> list[Finding]:
    if isinstance(error, Stop):
        return error.findings
    if isinstance(error, (ApiError, ConsoleError)):
        return [error.finding()]
    where = traceback.format_exception(error)[-3:]
    return [finding("unexpected-error", "gpuproof", f"gpuproof failed with {type(error).__name__}: {error}", where)]


def task_result(step: Callable[[], Object]) -> Object:
    """Run a step. Its result always has findings, and fails the task if one of them is an error."""
    try:
        outcome = step()
    except Exception as error:
        outcome = {"findings": findings_of(error)}
    outcome = {"changed": False, "findings": [], **outcome}
    if errors(outcome["findings"]):
        outcome |= {"failed": True, "msg": failure_message(outcome["findings"])}
    return outcome


def run_module(name: str, step: Callable[[AnsibleModule, Settings], Object], **own_options: Any) -> None:
    module = AnsibleModule({**argument_spec(name), **own_options}, supports_check_mode=True)
    # All of a kubeconfig that is given as a mapping counts as secret, so a context called "gpu" would
    # blank that word out of every result.
    module.no_log_values -= set(_public_values(module.params.get("kubeconfig")))
    outcome = task_result(lambda: step(module, parse_options(name, module.params)))
    if outcome.pop("failed", False):
        module.fail_json(**outcome)
    module.exit_json(**outcome)


def _public_values(data: Any) -> Iterator[str]:
    for key, value in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        if isinstance(value, str) and key in _PUBLIC_IN_KUBECONFIG:
            yield value
        yield from _public_values(value)
