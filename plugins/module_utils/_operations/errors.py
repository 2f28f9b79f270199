"""Raise inside, and turn it into findings once, here."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ansible.module_utils.basic import AnsibleModule, _load_params

from .._common.exceptions import described, last_frames
from .._common.objects import Object
from .._findings.catalogue.entry import SETUP
from .._findings.finding import Finding, FindingsError, errors, finding, findings_in, printed
from .._findings.subject import Subject
from .._kube.client import ApiError
from .._kube.pod_log import ConsoleError
from .._report.console import failure_message
from .._settings.argspec import argument_spec, declarations
from .._settings.options import refusals
from .._settings.schema import Settings
from .._settings.validation import parse_options


def findings_of(error: Exception) -> list[Finding]:
    if isinstance(error, FindingsError):
        return error.findings
    if isinstance(error, (ApiError, ConsoleError)):
        return [error.finding()]
    return [
        finding(
            "unexpected-error", Subject("gpuproof"), f"gpuproof failed with {described(error)}.", last_frames(error)
        )
    ]


def task_result(step: Callable[[], Object], mode: str | None = None) -> Object:
    """Run a step. Its result always has findings, and fails the task if one of them is an error."""
    try:
        outcome = step()
    except Exception as error:
        outcome = {"findings": printed(findings_of(error), mode)}
    return completed(outcome)


def completed(outcome: Object) -> Object:
    """Add the fields that every task's result has."""
    outcome = {"changed": False, "findings": [], **outcome}
    if problems := errors(findings_in(outcome)):
        outcome |= {"failed": True, "msg": failure_message(problems[0]) + _in_options(problems[0])}
    return outcome


def _in_options(error: Finding) -> str:
    """Return the end of a failed task's message. The catalogue names the role's variables, and a task has options."""
    if error.points_at != SETUP:
        return ""
    variable = error.subject.name if error.subject.kind == "setting" else ""
    option = variable.removeprefix("gpu_")
    if error.id == "setting-invalid" and variable and option == variable:  # it is worded for a task
        return ""
    example = f": write {option} for {variable}" if option != variable and option in declarations() else ""
    return f" In a task, a setting has no gpu_ in front{example}."


class _DiscreetModule(AnsibleModule):  # type: ignore[misc]  # Ansible has no type stubs
    """A module that repeats none of its options: in its result, in the system's log or in a refusal.

    no_log hides only the options that are secret as a whole, and not a password in a proxy's URL or in a patch.
    """

    def __init__(self, name: str, own_options: Object) -> None:
        self._short_name = name  # Ansible refuses options before its __init__ returns
        super().__init__({**argument_spec(name), **own_options}, supports_check_mode=True)

    def log(self, msg: str, log_args: Object | None = None) -> None:
        """Log nothing. Ansible calls this with the options."""

    def exit_json(self, **result: Any) -> None:
        super().exit_json(**result, invocation={})

    def fail_json(self, msg: str, **result: Any) -> None:
        validation = getattr(self, "validation_result", None)  # Ansible can fail before it checks the options
        if validation and validation.errors.messages:
            # self.params has lost the values that were refused.
            given = {name: value for name, value in _load_params().items() if not name.startswith("_ansible_")}
            result = completed({"findings": printed(refusals(self.argument_spec, given, module=self._short_name))})
            msg = result.pop("msg", "Ansible refused the options.")
        super().fail_json(msg, **result, invocation={})


def run_module(name: str, step: Callable[[AnsibleModule, Settings], Object], **own_options: Any) -> None:
    module = _DiscreetModule(name, own_options)
    # Ansible would blank every value of a kubeconfig out of the result, such as a context called "gpu" or a
    # plugin's argument "1". No result holds the kubeconfig.
    module.no_log_values -= set(_values(module.params.get("kubeconfig")))
    outcome = task_result(lambda: step(module, parse_options(name, module.params)), module.params.get("mode"))
    if outcome.pop("failed", False):
        module.fail_json(**outcome)
    module.exit_json(**outcome)


def _values(data: Any) -> Iterator[str]:
    if isinstance(data, (dict, list)):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _values(value)
    else:
        yield str(data)
