"""Kept VMs in kubevirt.core's inventory plugin."""

import json
import shlex
import shutil
import subprocess

import pytest

from tests.helpers import ROOT

EXAMPLE = ROOT / "deploy/inventory/kept.kubevirt.yml"


def test_a_kept_vm_is_listed_with_a_way_to_reach_it(lab, user):
    run = user.stress(duration=2, keep=True)["run"]
    assert (run["state"], run["in_cluster"]) == ("finished", True)
    instance = lab.api.get("VirtualMachineInstance", "gpu-compute", user.namespace)
    lab.system_api.set_status(instance, {"interfaces": [{"name": "default", "ipAddress": "192.0.2.7"}]})
    for name, labels in (("stopped", user.vm()["metadata"]["labels"]), ("not-ours", {})):
        metadata = {"name": name, "namespace": user.namespace, "labels": labels}
        halted = {"metadata": metadata, "spec": {**user.vm()["spec"], "runStrategy": "Halted"}}
        lab.add({"kind": "VirtualMachine", **halted, "status": {"printableStatus": "Stopped"}})
    (user.folder / EXAMPLE.name).write_text(EXAMPLE.read_text().replace("  - gpuproof\n", f"  - {user.namespace}\n"))
    user.become_editor()

    listed = user.run(f"ansible-inventory -i {EXAMPLE.name} --list --output listed.json")

    inventory = json.loads(
        (user.folder / "listed.json").read_text(), object_hook=lambda o: o.get("__ansible_unsafe", o)
    )
    hosts, kept = inventory["_meta"]["hostvars"], f"gpu-compute.{user.namespace}"
    assert (listed.status, set(hosts)) == (0, {kept, f"stopped.{user.namespace}"})
    assert inventory["gpuproof_running"]["hosts"] == [kept]
    assert (hosts[kept]["ansible_host"], hosts[kept]["ansible_user"]) == ("192.0.2.7", "debian")

    if not shutil.which("ssh"):
        pytest.skip("OpenSSH's client is not installed")
    # -G prints what ssh would do, and connects to nothing.
    arguments = [*shlex.split(hosts[kept]["ansible_ssh_common_args"]), hosts[kept]["ansible_host"]]
    understood = subprocess.check_output(["ssh", "-G", "-F", "none", *arguments], text=True).splitlines()
    assert (
        f"proxycommand virtctl port-forward --stdio=true --namespace={user.namespace} vmi/gpu-compute 22" in understood
    )
    assert f"hostkeyalias gpuproof-{run['id']}" in understood
