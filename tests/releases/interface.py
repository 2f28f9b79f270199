"""List the public interface of a checkout, as its users can read it.

Each release keeps the output of `python -m tests.releases.interface` as interface.json in its folder here.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

PUBLIC_MODULES = (
    *("gpu_analyze", "gpu_cleanup", "gpu_collect", "gpu_fleet"),
    *("gpu_golden_image", "gpu_host", "gpu_preflight", "kubevirt_gpu_vm"),
)


def interface_of(root):
    """Return a sorted list of facts. A later release may add to it, and may take nothing away."""
    facts = [f"playbook {path.name}" for path in root.glob("playbooks/*.yml")]
    facts += [f"entry point gpu_compute/{name}" for name in _entry_points(root)]
    for path in root.glob("roles/*/meta/argument_specs.yml"):
        variables = yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"]
        facts += _options(f"variable of {path.parts[-3]}", variables)
    for name, module in _module_docs(root).items():
        facts += _options(f"option of {name}", module["doc"]["options"])
        facts += [f"return value of {name} {value}" for value in module["return"]]
    rows = re.findall(r"^\| `([-\w]+)` \| (\w+) \| (\w+) \|", (root / "docs/findings.md").read_text(), re.M)
    facts += [f"finding {finding_id} is {effect} and points at {blame}" for finding_id, effect, blame in rows]
    monitoring = "".join(path.read_text() for path in root.glob("deploy/monitoring/*"))
    facts += [f"metric {name}" for name in re.findall(r"\b(?:gpuproof_|DCGM_FI_)\w+", monitoring)]
    facts += [f"alert {name}" for name in re.findall(r"alert: (\w+)", monitoring)]
    return sorted(set(facts))


def _entry_points(root):
    names = ("main", "analyze", "cleanup", "collect", "fleet", "golden_image", "preflight")
    return [name for name in names if (root / f"roles/gpu_compute/tasks/{name}.yml").exists()]


def _options(prefix, options):
    for name, option in options.items():
        yield f"{prefix} {name}"
        if option.get("default") is not None:
            yield f"{prefix} {name} defaults to {json.dumps(option['default'])}"
        yield from (f"{prefix} {name} may be {choice}" for choice in option.get("choices", []))
        yield from _options(f"{prefix} {name}", option.get("options") or option.get("suboptions") or {})


def _module_docs(root):
    command = [Path(sys.executable).with_name("ansible-doc"), "--json", *(f"gpuproof.core.{m}" for m in PUBLIC_MODULES)]
    environment = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(root / "playbooks/collections")}
    docs = json.loads(subprocess.check_output(command, env=environment, stdin=subprocess.DEVNULL))
    return {name.rpartition(".")[2]: doc for name, doc in docs.items()}


if __name__ == "__main__":
    print(json.dumps(interface_of(Path.cwd()), indent=0))
