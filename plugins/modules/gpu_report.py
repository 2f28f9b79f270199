#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_report
short_description: Report the result of the gpu_compute role
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - A step of the gpu_compute role, and not meant for other use.
  - Writes C(result.json), sets the fact and the statistic C(gpu_compute_result), and prints the summary.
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
  steps:
    description: The registered results of the earlier steps, by name.
    type: dict
    required: true
  draft:
    description: Only complete the run's folder, and say what is to be copied and then removed.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Report the result
  gpuproof.core.gpu_report:
    kind: preflight
    steps:
      settings: "{{ checked }}"
      preflight: "{{ preflight }}"
"""

RETURN = r"""
folder:
  description: The run's folder, if it has one.
  returned: unless O(draft=true)
  type: str
folders:
  description: The folders that hold evidence.
  returned: when O(draft=true)
  type: list
  elements: str
removal:
  description: The options with which M(gpuproof.core.gpu_cleanup) then removes what is over, if anything is.
  returned: when O(draft=true)
  type: dict
failure:
  description: Why the play should fail. Empty if it should not.
  returned: unless O(draft=true)
  type: str
"""
