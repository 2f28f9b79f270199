#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_report
short_description: Report the result of the gpu_compute role
version_added: 0.1.0
author:
  - The gpuproof maintainers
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
    choices: [stress, preflight, analysis, cleanup, image]
    required: true
  steps:
    description: The registered results of the earlier steps, by name.
    type: dict
    required: true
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
failure:
  description: Why the play should fail. Empty if it should not.
  returned: always
  type: str
"""
