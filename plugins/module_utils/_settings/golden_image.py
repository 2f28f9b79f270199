"""The settings of a golden image that is prepared in the cluster."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import ROLE, setting


@dataclass(frozen=True)
class GoldenImage:
    golden_datasource: str | None = setting(
        ROLE,
        "str",
        None,
        "For `gpu_golden_image.yml`: prepare the disk in the cluster, and publish it as a DataSource of this name. "
        "Without it, the playbook writes the build context of a container disk.",
        format="short label",
        as_option="The name of the DataSource that publishes the prepared disk.",
    )
    golden_state: str = setting(
        ROLE,
        "str",
        "present",
        "For `gpu_golden_image.yml`: `absent` removes the DataSource `gpu_golden_datasource` and its disk.",
        choices=["present", "absent"],
        as_option="With `absent`, remove the DataSource `gpu_golden_datasource` and its disk.",
    )
