#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_setup
short_description: Run one stage of the gpu_setup role
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - A step of the gpu_setup role, and not meant for other use.
  - The role runs kubernetes.core's Helm modules between the stages, with the options that the stages return.
requirements:
  - kubernetes >= 28.1.0, except 36.0.0
  - Helm 3 from 3.10, or Helm 4 with kubernetes.core 6.5 or later
extends_documentation_fragment:
  - gpuproof.core.attributes
  - gpuproof.core.settings.gpu_setup
  - kubernetes.core.k8s_auth_options
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
options:
  stage:
    description:
      - V(inspect) finds out who manages the GPU Operator, V(choose) decides on the chart's version and values, and
        V(unpack) takes the chart that Helm has fetched. These change nothing.
      - V(prepare) refuses what would do harm, then sets the namespace, the CRDs and the nodes' labels.
      - V(settle) waits for the nodes' GPUs and permits them.
    type: str
    choices: [inspect, choose, unpack, prepare, settle]
    required: true
  earlier:
    description: The results of the role's earlier tasks.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Find out who manages the GPU Operator
  gpuproof.core.gpu_setup:
    stage: inspect
  register: inspected
"""

RETURN = r"""
findings:
  description: What is wrong or worth knowing, the worst first. Each has an id, a summary, evidence and a fix.
  returned: always
  type: list
  elements: dict
device_name:
  description: The GPU resource for preflight to check.
  returned: when O(stage=settle) has succeeded
  type: str
"""
