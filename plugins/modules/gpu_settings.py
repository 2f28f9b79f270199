#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_settings
short_description: Check the variables of the gpu_compute role
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - A step of the gpu_compute role, and not meant for other use.
  - Replaces the previous C(result.json) with an inconclusive one, then checks the C(gpu_*) variables.
extends_documentation_fragment:
  - gpuproof.core.attributes
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
options:
  kind:
    description: What the role was asked to do.
    type: str
    choices: [stress, preflight, analysis, fleet, cleanup, image]
    required: true
  work:
    description: The role's task file that does it.
    type: str
"""

EXAMPLES = r"""
- name: Check the settings
  gpuproof.core.gpu_settings:
    kind: stress
  register: checked
"""

RETURN = r"""
on_hosts:
  description: Whether the work is done on the play's hosts, and not in a cluster.
  returned: when the variables could be read
  type: bool
findings:
  description: What is wrong or worth knowing, the worst first. Each has an id, a summary, evidence and a fix.
  returned: always
  type: list
  elements: dict
settings:
  description: Every setting, defaults included.
  returned: success
  type: dict
options:
  description: The options for each module of the role.
  returned: success
  type: dict
result_file:
  description: The path of C(result.json).
  returned: unless O(kind=cleanup) or O(kind=image)
  type: str
"""
