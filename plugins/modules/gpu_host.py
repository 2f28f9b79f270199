#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_host
short_description: Keep a host's GPUs under load, and judge them
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - Runs the agent on the task's host from a temporary folder, with live progress, and fails unless the verdict is a
    pass. It installs nothing and never reboots. GPUs that other processes are using are not loaded.
  - The load stops when the playbook is interrupted, or has not been heard from for O(timeouts.lease) seconds.
  - Check mode is like O(check_only=true). Returns the fields of the result that docs/result.md describes.
requirements:
  - python >= 3.9 and the GPU's driver on the host
extends_documentation_fragment:
  - gpuproof.core.attributes
  - gpuproof.core.settings.gpu_host
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
options:
  check_only:
    description: Only check that the host has idle GPUs, a working driver and the load tool.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Load every GPU of the host for ten seconds
  gpuproof.core.gpu_host:
    duration: 10
  register: burn
"""

RETURN = r"""
findings:
  description: What is wrong or worth knowing, the worst first. Each has an id, a summary, evidence and a fix.
  returned: always
  type: list
  elements: dict
verdict:
  description: V(pass), V(fail) or V(inconclusive).
  returned: when the agent could be started
  type: str
run:
  description: What ran, and the folder on the controller that has its evidence.
  returned: when the agent could be started
  type: dict
gpus:
  description: The figures of each GPU.
  returned: when the agent could be started
  type: list
  elements: dict
"""
