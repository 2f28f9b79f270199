"""Turn what the user gave into Settings, or into one clear finding for each mistake."""

from __future__ import annotations

import ipaddress
import itertools
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.validation import check_type_path

from .._common import dra
from .._common.modes import HOST
from .._common.quantities import GIB, quantity
from .._findings.finding import Finding, FindingsError, finding
from .._findings.subject import Subject
from .._protocol import urls
from .._protocol.shape import SHORTEST_PERIOD, Shape
from .argspec import MODULE_SETTINGS, Declaration, declarations, meaning, option, spelled
from .conflicts import conflicts, dependent_defaults
from .limits import Thresholds, Timeouts
from .schema import Settings, TaskOptions

# Of a run or a fleet.
ID = r"\d{8}-\d{6}-[0-9a-f]{4}"

_LABEL = r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?"
_NAME = rf"(?=[^/]{{1,253}}(?:/|$)){_LABEL}(?:\.{_LABEL})*"
_WORD = r"[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?"
_KEY = rf"(?:{_NAME}/)?{_WORD}"
# The script and the CA bundle travel in the cloud-init Secret, which holds 1 MiB.
_LONGEST_TEXT = 300_000
# An @ may only begin a digest. Any other would end a login, and the image's name is public.
_IMAGE = r"(?:docker://)?\w[-\w./:]*(?:@sha\d+:\w+)?"
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_TOLERATION_KEYS = {"key", "operator", "value", "effect", "tolerationSeconds"}


def _matches(pattern: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII) is not None


def _is_size(value: str) -> bool:
    return _matches(r"\d{1,9}(\.\d{1,3})?[MGT]i?")(value) and quantity(value) >= GIB


def _are_labels(labels: dict[str, Any]) -> bool:
    return all(_matches(_KEY)(key) and _matches(f"(?:{_WORD})?")(value) for key, value in labels.items())


def _are_annotations(notes: dict[str, Any]) -> bool:
    return all(_matches(_KEY)(key) and isinstance(value, str) for key, value in notes.items())


def _are_tolerations(tolerations: list[dict[str, Any]]) -> bool:
    return all(
        set(toleration) <= _TOLERATION_KEYS
        and toleration.get("operator", "Equal") in ("Equal", "Exists")
        and toleration.get("effect", "") in ("", "NoSchedule", "PreferNoSchedule", "NoExecute")
        and (toleration.get("operator") == "Exists" or bool(toleration.get("key")))
        and (toleration.get("operator") != "Exists" or not toleration.get("value"))
        and isinstance(toleration.get("value", ""), str)
        for toleration in tolerations
    )


def _are_cards(texts: list[str]) -> bool:
    names = dra.card_names(texts)  # its ValueError is a refusal too
    return not any(one.overlaps(other) for one, other in itertools.combinations(names, 2))


def _are_certificates(text: str) -> bool:
    return "-----BEGIN CERTIFICATE-----" in text and "PRIVATE KEY" not in text and len(text) <= _LONGEST_TEXT


def _are_public_keys(keys: list[str]) -> bool:
    return all(_matches(r"(?:ssh|ecdsa|sk)-\S+ [A-Za-z0-9+/=]+(?: [^\n]*)?")(key.strip()) for key in keys)


def _is_address(value: str) -> bool:
    return bool(ipaddress.ip_address(value))  # its ValueError is a refusal too


def _is_guest_url(url: str) -> bool:
    return _matches(r"https?://[^\s\"'/]{1,500}(?:/[^\s\"']{0,2000})?")(url) and urls.is_well_formed(url)


def _is_disk_url(url: str) -> bool:
    if not _matches(r"https?://[^\s/@]+(?:/\S*)?")(url):
        return False
    # An @ may be in the path. After a colon and a slash, though, it may end a password that has a slash in it.
    has_port = ":" in url.split("/")[2].rpartition("]")[2]
    return urls.is_well_formed(url if has_port else url.replace("@", "%40"))


def _is_kubeconfig(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, str) and value.isprintable())


# What each format expects, and its check. {use} stands for the settings that take a login instead.
_FORMATS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "label": ("at most 63 lower-case letters, digits and inner dashes", _matches(_LABEL)),
    "short label": ("at most 55 lower-case letters, digits and inner dashes", _matches(f"(?=.{{1,55}}$){_LABEL}")),
    "name": ("a Kubernetes name: lower-case letters, digits, dashes and dots", _matches(_NAME)),
    "names": ("a list of Kubernetes names", lambda names: all(map(_matches(_NAME), names))),
    "id": ("an id such as 20270131-120000-1a2b", _matches(ID)),
    "address": ("an IP address", _is_address),
    "reference": ("a Kubernetes name, or namespace/name", _matches(f"(?:{_LABEL}/)?{_NAME}")),
    "resource": (
        f"an extended resource such as nvidia.com/GA102GL_A10, or the DeviceClass {' or '.join(dra.CLASSES)}",
        lambda value: value in dra.CLASSES or _matches(f"{_NAME}/{_WORD}")(value),
    ),
    "cards": ("a list of different cards, each a UUID (GPU-...) or a PCI address (0000:3b:00.0)", _are_cards),
    "nvswitches": (
        "true, false, or a resource and a count from 1 to 32, such as nvidia.com/GH100_H100_NVSWITCH=4",
        lambda value: isinstance(value, bool) or _matches(rf"{_NAME}/{_WORD}=(?:[1-9]|[12]\d|3[012])")(value),
    ),
    "size": ("a size of at least 1Gi, with its unit, such as 16Gi", _is_size),
    "image": ("an image such as registry.example.com/gpu-guest:1, without a login{use}", _matches(_IMAGE)),
    "url": ("an http or https URL without a password{use}, and with any @ as %40", _is_disk_url),
    "guest url": (f"an http or https URL. In a password, {urls.ESCAPES}", _is_guest_url),
    "kubeconfig": ("a path or a mapping (from_yaml makes one of a kubeconfig's text)", _is_kubeconfig),
    "sha256": ("64 hexadecimal digits", _matches(r"[0-9a-fA-F]{64}")),
    "version": ("a driver branch or version, such as 595 or 595.45.04", _matches(r"\d{3}(?:\.\d+){0,2}")),
    "text": (f"text of at most {_LONGEST_TEXT} characters", lambda text: len(text) <= _LONGEST_TEXT),
    "certificates": (
        f"PEM certificates of at most {_LONGEST_TEXT} characters, without a private key",
        _are_certificates,
    ),
    "labels": ("a mapping of label names to text values (quote true and numbers)", _are_labels),
    "annotations": ("a mapping of annotation names to text values (quote true and numbers)", _are_annotations),
    "shape": (
        "a percentage such as 60, square:FIRST:LAST:SECONDS or ramp:FIRST:LAST:SECONDS, with percentages up to 100 and "
        f"a period of at least {SHORTEST_PERIOD} seconds",
        lambda text: bool(Shape.parse(text)),
    ),
    "tolerations": (
        "a list of Kubernetes tolerations, such as [{{key: dedicated, operator: Exists}}]",
        _are_tolerations,
    ),
    "release": ("at most 53 lower-case letters, digits, dashes and dots", _matches(f"(?=.{{1,53}}$){_NAME}")),
    "chart": ("a chart's name, an oci:// reference or a path", _matches(r"oci://\w[-\w./:]*|(?!-|.*://|.*:.*@).+")),
    "chart version": ("an exact version, such as v25.10.1", _matches(r"v?\d+\.\d+\.\d+(?:[-+][-+\w.]+)?")),
    "values": ("a mapping of Helm values", lambda values: True),
    "tagged image": ("an image with its registry and tag", _matches(r"\w[-\w./:]*/[-\w.]+:\w[-\w.]*")),
    "model": ("a GPU's model, such as H100 80GB", _matches(r"(?=.*\d)[-\w .]{1,64}")),
    "label value": ("a label's value, such as A10-12Q", _matches(_WORD)),
    "public keys": ("a list of OpenSSH public keys", _are_public_keys),
}
_LOGINS = {"image": ("image_pull_secret", "disk_secret"), "url": ("disk_secret",)}
KINDS = {
    "bool": "true or false",
    "dict": "a mapping",
    "int": "a whole number",
    "list": "a list",
    "path": "a path",
    "raw": "plain data",
    "str": "text",
}


def parse(given: Mapping[str, Any], prefix: str = "gpu_", fleet: bool = False) -> Settings:
    """Read settings by their bare names; other keys are ignored. `prefix` is for refusals, also later ones."""
    problems: list[Finding] = []
    values = _read(Settings, given, prefix, problems)
    values["thresholds"] = _thresholds(values.get("thresholds", {}), given, prefix, problems)
    problems = problems or [invalid(prefix + name, text.format(p=prefix)) for name, text in conflicts(values, fleet)]
    if problems:
        raise FindingsError(*problems)
    values["tool_is_named"] = "tool" in values
    values = dependent_defaults(values, fleet) | values
    thresholds = values.pop("thresholds", {})
    timeouts = values.pop("timeouts", {})
    values |= {"timeouts": Timeouts(**timeouts), "chosen_timeouts": tuple(timeouts)}
    table = Settings if prefix else TaskOptions
    return table(**values, thresholds=Thresholds(**thresholds), chosen_thresholds=thresholds)


def parse_options(module: str, params: Mapping[str, Any], prefix: str = "") -> Settings:
    """Read a module's options. Its others, such as the credentials, are not settings."""
    given = {name: params.get(name) for name in MODULE_SETTINGS[module]}
    if module == "gpu_host":
        given["mode"] = HOST
    return parse(given, prefix, fleet=module == "gpu_fleet")


def accepts(table: type, name: str, value: Any) -> bool:
    """Return whether a setting, a threshold or a time limit can have this value. An empty one sets nothing."""
    problems: list[Finding] = []
    return bool(_read(table, {name: value}, "", problems)) and not problems


def invalid(name: str, summary: str) -> Finding:
    """Return the finding for a setting that is refused. Its fix says what the setting is for."""
    prefix = Settings.prefix if name.startswith(Settings.prefix) else TaskOptions.prefix
    table, _, key = name.removeprefix(prefix).rpartition(".")
    known = declarations(Timeouts) if table == "timeouts" else declarations(Thresholds) | declarations()
    purpose = meaning(known[key], prefix) if key in known else "docs/settings.md describes it."
    return finding("setting-invalid", Subject("setting", name), summary, fix=f"Correct {name}: {purpose}")


def is_quotable(value: object) -> bool:
    """Return whether a message may repeat a value: only a number or a plain word. Anything else may hold a secret."""
    return isinstance(value, (str, int, float)) and _matches(r"[a-z_]{1,32}|[-\w.]{1,12}")(str(value))


def refused_value(value: object) -> str:
    """Return the end of a refusal, such as `, not "sriov"`, or nothing if the value must not be repeated."""
    return f", not {json.dumps(value)}" if is_quotable(value) else ""


def _read(table: type, given: Mapping[str, Any], prefix: str, problems: list[Finding]) -> dict[str, Any]:
    values = {}
    for name, declared in declarations(table).items():
        raw = given.get(name)
        if raw is None or raw == "":  # an empty survey answer means "not set"
            continue
        try:
            values[name] = _convert(declared, raw)
        except ValueError:
            # Where text is expected, even a word may be a password in place of the name of its Secret.
            is_a_choice = "choices" in declared or declared["kind"] in ("int", "bool")
            quoted = refused_value(raw) if is_a_choice else ""
            expected = _expectation(declared, prefix, given)
            problems.append(invalid(prefix + name, f"{prefix}{name} must be {expected}{quoted}."))
            continue
        if isinstance(declared["kind"], type):
            known = declarations(declared["kind"])
            for key in sorted(set(map(str, values[name])) - set(known)):
                lacking = f"key {key}" if is_quotable(key) else "such key"
                problems.append(invalid(prefix + name, f"{prefix}{name} has no {lacking}; it has {', '.join(known)}."))
            values[name] = _read(declared["kind"], values[name], f"{prefix}{name}.", problems)
    return values


def _thresholds(keys: dict[str, Any], given: Mapping[str, Any], prefix: str, problems: list[Finding]) -> dict[str, Any]:
    """Join the keys of gpu_thresholds and the thresholds that are given as variables of their own."""
    variables = _read(Thresholds, given, prefix, problems)
    for name, value in variables.items():
        if keys.get(name, value) != value:
            summary = f"{prefix}{name} is {spelled(value)}, but {prefix}thresholds.{name} is {spelled(keys[name])}."
            fix = "Give the threshold in one of the two places."
            problems.append(finding("setting-invalid", Subject("setting", prefix + name), summary, fix=fix))
    return keys | variables


def _convert(declared: Declaration, raw: Any) -> Any:
    # The role gives every default. Checking a size would import the Kubernetes client, which a host does not need.
    if isinstance(raw, str) and raw == declared["default"]:
        return declared["default"]
    spec = {"type": "dict"} if isinstance(declared["kind"], type) else option(declared, with_default=False)
    if spec["type"] == "list" and isinstance(raw, str):
        # Ansible would split the text of "-e name=value" at every comma.
        raw = json.loads(raw) if raw.lstrip().startswith("[") else raw.strip().splitlines()
    if declared.get("takes_a_unit") and (timed := re.fullmatch(r"(\d{1,9}) ?([smhd])", str(raw).strip(), re.ASCII)):
        raw = int(timed[1]) * _SECONDS_IN[timed[2]]
    if declared.get("format") == "kubeconfig":
        raw = _kubeconfig(raw)
    if declared.get("format") == "nvswitches" and "=" not in str(raw):
        spec = {"type": "bool"}
    if spec.get("elements") in ("str", "path") and _holds_a_mapping(raw):
        raise ValueError  # Ansible would turn it into text, secrets and all
    if declared.get("format") in ("names", "cards") and isinstance(raw, list):
        raw = list(dict.fromkeys(name for item in raw for name in str(item).replace(",", " ").split()))
    if spec["type"] in ("int", "str", "path") and isinstance(raw, (bool, list, dict)):
        raise ValueError
    result = ArgumentSpecValidator({"value": spec}).validate({"value": raw})
    if result.error_messages:
        raise ValueError
    value = result.validated_parameters["value"]
    if "between" in declared and not declared["between"][0] <= value <= declared["between"][1]:
        raise ValueError
    if "format" in declared and not _FORMATS[declared["format"]][1](value):
        raise ValueError
    return value


def _kubeconfig(raw: Any) -> Any:
    """Return a mapping as plain data, also from JSON text, and a path as Ansible would expand it."""
    if isinstance(raw, dict):
        return json.loads(json.dumps(raw, default=str, skipkeys=True))  # YAML may have read dates in it
    if isinstance(raw, str):
        return json.loads(raw) if raw.lstrip().startswith("{") else check_type_path(raw)
    return raw


def _holds_a_mapping(raw: Any) -> bool:
    return isinstance(raw, dict) or (isinstance(raw, list) and any(map(_holds_a_mapping, raw)))


def _expectation(declared: Declaration, prefix: str, given: Mapping[str, Any]) -> str:
    if "choices" in declared:
        return "one of " + ", ".join(declared["choices"])
    if "between" in declared:
        return "a whole number from {} to {}".format(*declared["between"])
    if "format" in declared:
        # The role has every setting. A module has only its options, and gives them all.
        logins = [prefix + name for name in _LOGINS.get(declared["format"], ()) if prefix or name in given]
        return _FORMATS[declared["format"]][0].format(use=f" (use {' or '.join(logins)})" if logins else "")
    return KINDS.get(declared["kind"], "a mapping")
