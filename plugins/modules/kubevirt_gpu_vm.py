#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: kubevirt_gpu_vm
short_description: Launch or remove a KubeVirt VM that keeps its GPUs under load
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - Creates a VirtualMachine and its cloud-init Secret, which carries the agent that runs the load. Does not wait for
    the VM; M(gpuproof.core.gpu_collect) does.
  - With O(mode=container) it creates a Pod instead, and needs no KubeVirt.
  - O(device_name) is required unless O(state=absent). M(gpuproof.core.gpu_preflight) can choose it.
  - A run with the same settings is left as it is. Other settings are refused unless O(replace=true). Another owner's
    run, or a VM that gpuproof did not create, is never changed.
  - Check mode sends the objects to the server as a dry run.
requirements:
  - kubernetes >= 28.1.0, except 36.0.0
extends_documentation_fragment:
  - gpuproof.core.attributes
  - gpuproof.core.settings.kubevirt_gpu_vm
  - kubernetes.core.k8s_auth_options
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
options:
  state:
    description:
      - V(present) launches the run.
      - V(absent) saves the run's evidence in O(results_dir), removes it, and waits until its launcher pod is gone.
      - V(rendered) only returns the objects, and needs no cluster. It refuses settings that may hold a secret.
    type: str
    choices: [present, absent, rendered]
    default: present
"""

EXAMPLES = r"""
- name: Burn one card for an hour
  gpuproof.core.kubevirt_gpu_vm:
    device_name: nvidia.com/GA102GL_A10
    image: registry.example.com/gpu-guest:1
    duration: 3600

- name: Render a vGPU VM with huge pages, without a cluster
  gpuproof.core.kubevirt_gpu_vm:
    state: rendered
    mode: vgpu
    device_name: nvidia.com/NVIDIA_A10-12Q
    vm_patch:
      spec: {template: {spec: {domain: {memory: {hugepages: {pageSize: 1Gi}}}}}}
  register: rendered
"""

RETURN = r"""
findings:
  description: What is wrong or worth knowing, the worst first. Each has an id, a summary, evidence and a fix.
  returned: always
  type: list
  elements: dict
run:
  description: The run's id, name, namespace, owner and main settings.
  returned: when O(state=present)
  type: dict
vm:
  description: The VirtualMachine, or the Pod.
  returned: when O(state=present)
  type: dict
created:
  description: Whether a new run was launched.
  returned: when O(state=present)
  type: bool
removed:
  description: The id of the run that was removed or replaced, and the folder that has its evidence.
  returned: when one was
  type: dict
manifests:
  description: The Secret, and the VirtualMachine or the Pod.
  returned: when O(state=rendered)
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._cluster.client import Cluster
from ..module_utils._cluster.connection import auth_spec
from ..module_utils._data import Object
from ..module_utils._findings.model import Stop
from ..module_utils._settings.check import invalid
from ..module_utils._settings.specs import SECRET_SETTINGS
from ..module_utils._settings.table import Settings
from ..module_utils._steps import launch
from ..module_utils._steps.edge import run_module


def step(module: AnsibleModule, settings: Settings) -> Object:
    state = module.params["state"]
    if state == "absent":
        return launch.remove(Cluster(module.params), settings, module.check_mode)
    if not settings.device_name:
        raise Stop(invalid("device_name", "device_name is required; the gpu_preflight module can choose it."))
    if state == "rendered":
        rendered = launch.render_offline(settings)
        # It has refused real secrets, and a mirror's plain URL must not be blanked out of the user data.
        module.no_log_values -= {module.params.get(name) for name in SECRET_SETTINGS}
        return rendered
    return launch.launch(Cluster(module.params), settings, module.check_mode)


def main() -> None:
    run_module(
        "kubevirt_gpu_vm",
        step,
        state={"choices": ["present", "absent", "rendered"], "default": "present"},
        **auth_spec(),
    )


if __name__ == "__main__":
    main()
