"""The settings of gpu_setup.yml."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import CLUSTER_SETUP, setting


@dataclass(frozen=True)
class ClusterSetup:
    operator_namespace: str = setting(
        CLUSTER_SETUP, "str", "gpu-operator", "The GPU Operator's namespace.", format="label"
    )
