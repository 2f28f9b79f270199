"""The role's first step: withdraw the previous result, then check the variables."""

from __future__ import annotations

import contextlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ansible.module_utils.compat.version import LooseVersion
from ansible.release import __version__ as ansible_version

from ..module_utils._common.modes import CONTAINER, HOST
from ..module_utils._common.objects import Object, dig
from ..module_utils._common.scrubbing import scrubbed
from ..module_utils._evidence.files import read_json
from ..module_utils._evidence.run_folder import RESULT
from ..module_utils._findings.finding import Finding, FindingsError, errors, finding, printed
from ..module_utils._findings.subject import CONTROLLER, Subject
from ..module_utils._kube import kubeconfig
from ..module_utils._operations import interim
from ..module_utils._operations.errors import task_result
from ..module_utils._report import console
from ..module_utils._settings import needs
from ..module_utils._settings.argspec import MODULE_SETTINGS, SECRET_SETTINGS, VARIABLES, spelled
from ..module_utils._settings.entry_points import ENTRY_POINTS
from ..module_utils._settings.schema import Settings
from ..module_utils._settings.validation import invalid, parse
from ..plugin_utils import _role_variables as role_variables
from ..plugin_utils import _stray_variables as stray_variables
from ..plugin_utils._action import ControllerAction

# Ansible itself only warns when requires_ansible is not met.
_OLDEST_ANSIBLE = "2.19.4"
_OF_FLEETS = ("fleet_id", "isolation", "expected_gpus", "expected_model", "retest", "quarantine")
_VARIABLES = [f"gpu_{name}" for name in VARIABLES]
_NEEDS = {"analyze": needs.of_an_analysis, "golden_image": needs.of_a_golden_image}


class ActionModule(ControllerAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        self._task.no_log = True  # the options that it returns hold the secrets
        name = self.options({"entry_point": {"choices": list(ENTRY_POINTS), "required": True}})["entry_point"]
        # The role's other tasks read these, whatever goes wrong here.
        outcome: Object = {
            "entry_point": name,
            "host": self.play.host,
            "per_host": self.play.is_per_host,
            # Registered variables outlive their play. These tell whether another host's are of the present one.
            "play": self.play.id,
            "task": str(self._task._uuid),
            "valid": False,
            "on_hosts": False,
            "copies": False,
            "options": {module: {} for module in MODULE_SETTINGS},
        }
        checked = task_result(lambda: self._check(name, task_vars, outcome))
        return outcome | checked

    def _check(self, name: str, task_vars: dict[str, Any], outcome: Object) -> Object:
        """Return the settings. What the report needs even if they are refused goes into `outcome` at once."""
        entry = ENTRY_POINTS[name]
        results_dir = role_variables.results_dir(self._templar, task_vars)
        latest = results_dir / RESULT
        kept_in = _folder_of(latest)
        if entry.kind:
            outcome["result_file"] = str(latest)
            self.play.save_placeholder(str(results_dir), interim.placeholder(entry.kind, self._known_early(task_vars)))
        _check_the_play(task_vars)
        variables = role_variables.templated(self._templar, task_vars, _VARIABLES)
        given = {variable.removeprefix("gpu_"): value for variable, value in variables.items()}
        outcome["on_hosts"] = given.get("mode") == HOST and entry.works_on_hosts
        extra_vars = self.play.extra_vars
        strays = _without_effect(name, given, extra_vars)
        strays += stray_variables.refusals(entry, extra_vars, self._templar, task_vars)
        if errors(strays):
            raise FindingsError(*strays)
        settings = parse({**given, "results_dir": str(results_dir)}, fleet=name == "fleet")
        if settings.mode == HOST and not entry.works_on_hosts and name != "analyze":
            summary = "With gpu_mode=host there is no cluster and no VM, and a run ends with its playbook."
            raise FindingsError(invalid("gpu_mode", summary))
        for variable, earlier in (("gpu_baseline", settings.baseline), ("gpu_retest", settings.retest)):
            if earlier and Path(earlier).resolve() in (latest.resolve(), results_dir.resolve()):
                summary = f"{variable} names the result that every run replaces. Name the run's folder{kept_in}."
                raise FindingsError(invalid(variable, summary))
        meant = self._templar.template(task_vars.get("__gpu_meant_hosts")) if outcome["on_hosts"] else None
        _check_hosts(settings, meant, task_vars)
        strays += stray_variables.warnings(entry, task_vars)
        if name in _NEEDS and (refusals := _NEEDS[name](settings)):
            raise FindingsError(*refusals, *strays)
        self.show(*console.finding_lines(strays))  # now, while there is time to stop the playbook
        return {
            "valid": True,
            "copies": bool(settings.results_host) and not self._task.check_mode,
            "findings": printed(strays),
            **_options(settings),
        }

    def _known_early(self, task_vars: dict[str, Any]) -> Object:
        """Return the mode, if it changes the placeholder's words. A mistake in it is reported later."""
        mode = None
        with contextlib.suppress(FindingsError):
            mode = role_variables.templated(self._templar, task_vars, ["gpu_mode"]).get("gpu_mode")
        return {"mode": mode} if mode in (CONTAINER, HOST) else {}


def _check_the_play(task_vars: dict[str, Any]) -> None:
    if LooseVersion(ansible_version) < LooseVersion(_OLDEST_ANSIBLE):
        evidence = [f"it is {ansible_version}, and the oldest supported is {_OLDEST_ANSIBLE}"]
        raise FindingsError(finding("ansible-unsupported", CONTROLLER, evidence=evidence))
    if not task_vars.get("__gpu_no_host"):
        return
    if list(task_vars["ansible_run_tags"]) != ["all"] or task_vars["ansible_skip_tags"]:
        summary = (
            "Nothing was done. The playbook has no tags to choose from, so --tags and --skip-tags left it all out."
        )
        fix = "Leave --tags and --skip-tags out. Each part of the work has a playbook of its own."
        raise FindingsError(finding("setting-invalid", Subject("playbook"), summary, fix=fix))
    summary = "The play matched no host. Correct gpu_hosts, or let --limit include the hosts or localhost."
    raise FindingsError(invalid("gpu_hosts", summary))


def _folder_of(latest: Path) -> str:
    folder = dig(read_json(latest), "run", "folder")
    return f": {folder}" if folder else ""


def _check_hosts(settings: Settings, meant: list[str] | None, task_vars: dict[str, Any]) -> None:
    """`meant` are the hosts that our playbook would have chosen, had it known the inventory's variables."""
    if settings.results_host and settings.results_host not in (*task_vars["groups"]["all"], "localhost"):
        raise FindingsError(invalid("gpu_results_host", f"The inventory has no host {settings.results_host}."))
    left_out = not task_vars.get("ansible_limit") and set(meant or []) - set(task_vars["ansible_play_hosts_all"])
    if meant is not None and (left_out or task_vars["inventory_hostname"] not in meant):
        summary = (
            "The play has other hosts than the inventory's variables ask for. Give gpu_mode and gpu_hosts with -e."
        )
        raise FindingsError(invalid("gpu_hosts", summary))


def _options(settings: Settings) -> Object:
    values = {**asdict(settings), "thresholds": settings.chosen_thresholds}
    # Modules run in the playbook's folder, and the user meant their own.
    if isinstance(settings.kubeconfig, dict):
        values["kubeconfig"] = kubeconfig.with_absolute_paths(settings.kubeconfig, str(Path.cwd())) or None
    elif settings.kubeconfig:
        values["kubeconfig"] = str(Path(settings.kubeconfig).absolute())
    values["baseline"] = settings.baseline and str(Path(settings.baseline).absolute())
    values["retest"] = settings.retest and str(Path(settings.retest).absolute())
    values["build_dir"] = str(Path(settings.build_dir).absolute())
    values["logs"] = [str(Path(path).absolute()) for path in settings.logs]
    # A module must be able to tell the default tool from a named one.
    given = {**values, "tool": settings.tool if settings.tool_is_named else None}
    # Likewise for the time limits, whose defaults grow with the number of GPUs.
    given["timeouts"] = {stage: values["timeouts"][stage] for stage in settings.chosen_timeouts}
    options = {}
    for module, names in MODULE_SETTINGS.items():
        login = ("kubeconfig", "context") if "namespace" in names else ()
        options[module] = {name: given[name] for name in (*names, *login) if given[name] is not None}
    if settings.traits.in_a_pod:  # gpu_prepare has no such mode, and an image is removed whatever the mode
        options["gpu_prepare"].pop("mode")
        options["gpu_prepare"].pop("device_name", None)
    return {"settings": _public(values), "options": options}


def _public(values: Object) -> Object:
    """Return the settings without their secrets, for the report and the commands that it prints."""
    public = {name: value for name, value in values.items() if name not in SECRET_SETTINGS}
    public |= {name: scrubbed(public[name]) for name in ("vm_patch", "pod_patch")}
    public["kubeconfig"] = kubeconfig.for_commands(public["kubeconfig"])
    return public


def _without_effect(name: str, given: Object, extra_vars: Object) -> list[Finding]:
    """Take the settings that the run cannot honour out of `given`. A fleet's setting from -e is an error."""
    findings = []
    for key in _OF_FLEETS if name == "main" else ():
        if spelled(given.pop(key, "")).lower() not in ("", "none", "0", "false", "no"):
            variable = f"gpu_{key}"
            finding_id = "setting-invalid" if variable in extra_vars else "setting-unknown"
            summary = f"{variable} has no effect on a single run."
            fix = "Use gpu_fleet.yml, or leave it out."
            findings.append(finding(finding_id, Subject("setting", variable), summary, fix=fix))
    # In an inventory, gpu_image names the image that is being built. With -e, it was meant as the source.
    if name == "golden_image" and not given.get("golden_datasource") and given.pop("image", None):
        given.pop("image_pull_secret", None)
        finding_id = "setting-invalid" if "gpu_image" in extra_vars else "setting-unknown"
        summary = "A container disk is not built from gpu_image, which names the finished image of a run."
        fix = "Name the stock disk in gpu_disk_registry, and leave gpu_image out."
        findings.append(finding(finding_id, Subject("setting", "gpu_image"), summary, fix=fix))
    # These only warn, so that one set of variables can serve a VM's run and the host's that is its baseline.
    for key in ("node", "nodes") if given.get("mode") == HOST and ENTRY_POINTS[name].works_on_hosts else ():
        if given.pop(key, None):
            summary = f"gpu_{key} has no effect with gpu_mode=host."
            fix = "Choose the hosts with gpu_hosts or --limit."
            findings.append(finding("setting-unknown", Subject("setting", f"gpu_{key}"), summary, fix=fix))
    return findings
