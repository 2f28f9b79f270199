"""What the attributes mean. Each module says how far it supports them."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Can run in check mode.
  diff_mode:
    description: Shows what it changes in diff mode.
"""
