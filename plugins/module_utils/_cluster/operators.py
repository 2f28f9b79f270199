"""Where the GPU Operator and KubeVirt's configuration are."""

from __future__ import annotations

from .._data import Object
from .._preflight import patches
from . import kinds
from .client import Cluster, tolerating
from .kinds import Kind


def operator_deployments(cluster: Cluster) -> list[Object]:
    """The chart and OLM's bundle both give it this name."""
    return cluster.find(kinds.DEPLOYMENT, fieldSelector="metadata.name=gpu-operator")


def gpu_clusters(cluster: Cluster) -> list[Object]:
    """List the resources that configure the Operator for DRA. Without that right, its pods still show DRA."""
    with tolerating(403):
        return cluster.find(kinds.GPU_CLUSTER)
    return []


def kind_of(target: patches.Target) -> Kind:
    if not target.is_hyperconverged:
        return kinds.KUBEVIRT
    return kinds.HYPERCONVERGED_V1._replace(version=target.item["apiVersion"].split("/")[1])
