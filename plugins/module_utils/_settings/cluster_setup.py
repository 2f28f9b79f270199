"""The settings of gpu_setup.yml."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .declare import CLUSTER_SETUP, DAY, setting


@dataclass(frozen=True)
class ClusterSetup:
    operator_namespace: str = setting(
        CLUSTER_SETUP, "str", "gpu-operator", "The GPU Operator's namespace.", format="label"
    )
    operator_release: str = setting(
        CLUSTER_SETUP,
        "str",
        "gpu-operator",
        "The GPU Operator's Helm release. An Operator that belongs to anything else is left alone.",
        format="release",
    )
    operator_chart: str = setting(
        CLUSTER_SETUP,
        "str",
        "gpu-operator",
        "The chart: its name in `gpu_operator_repository`, an `oci://` reference, or the path of a folder or a "
        "`.tgz` file.",
        format="chart",
    )
    operator_repository: str = setting(
        CLUSTER_SETUP,
        "str",
        "https://helm.ngc.nvidia.com/nvidia",
        "The chart repository, or your mirror of it.",
        format="guest url",
        secret=True,
    )
    operator_version: str | None = setting(
        CLUSTER_SETUP,
        "str",
        None,
        "The chart's version, such as `v25.10.1`. By default a release keeps its own, and a new one gets the newest.",
        format="chart version",
    )
    operator_values: dict[str, Any] = setting(
        CLUSTER_SETUP,
        "dict",
        {},
        "Further Helm values, merged over the release's own and over those of the other settings. "
        "Their text is never shown.",
        format="values",
        secret=True,
    )
    host_driver: bool | None = setting(
        CLUSTER_SETUP,
        "bool",
        None,
        "Whether the nodes have NVIDIA's driver (for vGPUs, the vGPU Manager) already: `true` sets "
        "`driver.enabled=false`. By default a release keeps what it has, and a new one on kind gets `true`.",
    )
    vgpu_manager_image: str | None = setting(
        CLUSTER_SETUP,
        "str",
        None,
        "The vGPU Manager image that you built, such as `registry.example.com/nvidia/vgpu-manager:580.95.02`. "
        "Leave out the tag's ending, such as `-ubuntu24.04`: the Operator adds the node's.",
        format="tagged image",
    )
    vgpu_manager_pull_secret: str | None = setting(
        CLUSTER_SETUP,
        "str",
        None,
        "The pull secret of `gpu_vgpu_manager_image`, in the Operator's namespace.",
        format="name",
    )
    vgpu_config: str | None = setting(
        CLUSTER_SETUP,
        "str",
        None,
        "The vGPU configuration of `gpu_nodes`, such as `A10-12Q`. By default a node keeps its own.",
        format="label value",
    )
    helm: str = setting(CLUSTER_SETUP, "str", "helm", "The Helm program: a name on `PATH`, or a path.")
    setup_timeout: int = setting(
        CLUSTER_SETUP, "int", 1200, "Seconds to wait for Helm, and again for the nodes' GPUs.", between=(1, DAY)
    )
