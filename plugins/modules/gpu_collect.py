#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_collect
short_description: Follow a run, save its evidence and judge it
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - Reads a run's records from its VM's serial console log, with live progress, and fails unless the verdict is a pass.
  - An endless run is followed until it has had O(observe) seconds of load and its work counters have been seen to rise.
  - With O(finish=true) it also makes the run's planned restarts. With O(fleet_id) it judges that fleet as it stands.
  - Runs on the controller. Returns the fields of the result that docs/result.md describes.
requirements:
  - kubernetes >= 28.1.0, except 36.0.0
extends_documentation_fragment:
  - gpuproof.core.attributes
  - gpuproof.core.settings.gpu_collect
  - kubernetes.core.k8s_auth_options
attributes:
  check_mode:
    support: none
  diff_mode:
    support: none
options:
  finish:
    description:
      - With V(true), wait for a timed run to end, and then remove it unless it is kept or another owner's. The same
        goes for a run that fails to start.
      - With V(false), judge a timed run as it stands, and remove nothing.
    type: bool
    default: false
  remove:
    description: With V(false), O(finish) leaves the run for M(gpuproof.core.gpu_cleanup).
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: See the run to its end
  gpuproof.core.gpu_collect:
    name: gpu-compute
    finish: true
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
  returned: when the run was found
  type: str
run:
  description: What ran where, and its state.
  returned: when the run was found
  type: dict
gpus:
  description: The figures of each GPU.
  returned: when the run was found
  type: list
  elements: dict
nvidia_smi_csv:
  description: The newest samples.
  returned: when the run was found
  type: str
journal:
  description: The newest lines of the guest's logs.
  returned: when the run was found
  type: list
  elements: str
timings:
  description: Seconds from the VM's creation to each stage.
  returned: when the run was found
  type: dict
removable:
  description: Whether O(remove=false) is all that has kept the run in the cluster.
  returned: when the run was found
  type: bool
was_over:
  description: Whether the run had ended before this task began.
  returned: when the run was found
  type: bool
"""
