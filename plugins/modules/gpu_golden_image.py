#!/usr/bin/python
# Copyright: The gpuproof maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_golden_image
short_description: Write the build context of a golden image
version_added: 0.1.0
author:
  - The gpuproof maintainers (!UNKNOWN)
description:
  - Writes a Containerfile that boots a stock disk once, without a GPU, has gpuproof's own set-up install the driver and
    the load tool, and packs the disk as a container disk. Builds nothing itself, and needs no cluster.
  - To start from a URL, a PVC or a DataSource, or to register RHEL with a Secret, use M(gpuproof.core.gpu_prepare).
extends_documentation_fragment:
  - gpuproof.core.attributes
  - gpuproof.core.settings.gpu_golden_image
attributes:
  check_mode:
    support: full
  diff_mode:
    support: none
"""

EXAMPLES = r"""
- name: Prepare a Debian 13 image with the 595 driver and gpu-burn
  gpuproof.core.gpu_golden_image:
    build_dir: gpu-guest
    driver_version: "595"
"""

RETURN = r"""
findings:
  description: What is wrong or worth knowing, the worst first. Each has an id, a summary, evidence and a fix.
  returned: always
  type: list
  elements: dict
build_dir:
  description: The folder to build in.
  returned: success
  type: str
"""

from ..module_utils._operations.errors import run_module
from ..module_utils._operations.golden_image import write_build_context


def main() -> None:
    run_module("gpu_golden_image", lambda module, settings: write_build_context(settings, module.check_mode))


if __name__ == "__main__":
    main()
