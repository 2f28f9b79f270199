#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_preflight
short_description: Check that a cluster can run a GPU VM
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - Checks KubeVirt, the GPU resource, the GPU Operator if there is one, the nodes and the namespace, for the VM that
    M(gpuproof.core.kubevirt_gpu_vm) would create with the same options. Changes nothing.
  - Reports every problem in one run, and fails if one of them is an error.
  - Runs on the controller, and says what it waits for while O(capacity_timeout) lasts.
requirements:
  - kubernetes >= 28.1.0, except 36.0.0
extends_documentation_fragment:
  - gpuproof.core.attributes
  - gpuproof.core.settings.gpu_preflight
  - kubernetes.core.k8s_auth_options
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
"""

EXAMPLES = r"""
- name: Check that a VM with two whole cards can start
  gpuproof.core.gpu_preflight:
    mode: passthrough
    count: 2
  register: preflight
"""

RETURN = r"""
findings:
  description: What is wrong or worth knowing, the worst first. Each has an id, a summary, evidence and a fix.
  returned: always
  type: list
  elements: dict
verdict:
  description: V(pass), which means ready to run, V(fail) or V(inconclusive).
  returned: when the cluster could be read
  type: str
device_name:
  description: The GPU resource that was named or chosen, if any.
  returned: when the cluster could be read
  type: str
namespace:
  description: The namespace that was checked.
  returned: when the cluster could be read
  type: str
nodes:
  description: The nodes that can take the VM now.
  returned: when the cluster could be read
  type: list
  elements: str
busy:
  description: Whether only other workloads are in the way.
  returned: when the cluster could be read
  type: bool
inventory:
  description: For each node and GPU resource, its mode, how many are free and the total.
  returned: when the cluster could be read
  type: list
  elements: dict
"""
