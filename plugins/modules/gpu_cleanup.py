#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_cleanup
short_description: Save the evidence of runs, then remove them
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - Removes the run called O(name), the fleet O(fleet_id), or with O(all=true) every run and fleet of yours in the
    namespace, and waits until the pods are gone. Each run's evidence is saved in O(results_dir) first.
  - Other owners' runs are taken only with O(all_owners=true). A VM that gpuproof did not create never is.
requirements:
  - kubernetes >= 28.1.0, except 36.0.0
extends_documentation_fragment:
  - gpuproof.core.attributes
  - gpuproof.core.settings.gpu_cleanup
  - kubernetes.core.k8s_auth_options
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
options:
  remove:
    description: With V(false), only save the evidence.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Remove all my runs
  gpuproof.core.gpu_cleanup:
    all: true
"""

RETURN = r"""
findings:
  description: What is wrong or worth knowing, the worst first. Each has an id, a summary, evidence and a fix.
  returned: always
  type: list
  elements: dict
namespace:
  description: The namespace that was cleaned.
  returned: when the cluster could be read
  type: str
removed:
  description: The id, name, owner and evidence folder of each run that was removed.
  returned: when the cluster could be read
  type: list
  elements: dict
fleets:
  description: The id of each fleet that was removed.
  returned: when the cluster could be read
  type: list
  elements: str
folders:
  description: The folders in which evidence was saved.
  returned: when the cluster could be read
  type: list
  elements: str
remaining:
  description: The name and owner of each run that is still there.
  returned: when the cluster could be read
  type: list
  elements: dict
"""

from ..module_utils._kube.client import Cluster
from ..module_utils._kube.connection import auth_spec
from ..module_utils._operations.cleanup import clean_up
from ..module_utils._operations.errors import run_module


def main() -> None:
    run_module(
        "gpu_cleanup",
        lambda module, settings: clean_up(Cluster(module.params), settings, module.check_mode, module.params["remove"]),
        remove={"type": "bool", "default": True},
        **auth_spec(),
    )


if __name__ == "__main__":
    main()
