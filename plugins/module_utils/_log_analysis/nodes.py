"""GPUs that a device plugin has withdrawn or never offered, from kubectl describe node, or a Node as YAML or JSON."""

from __future__ import annotations

import re

from .._findings.finding import Finding, finding
from .._findings.subject import Subject

_SECTION = re.compile(r'\s{0,40}"?(capacity|allocatable)"?: ?\{?\s{0,9}', re.IGNORECASE)
_AMOUNT = re.compile(r'\s{1,40}"?([-\w./]{1,200})"?:\s{1,80}"?(\w{1,30})"?,?\s{0,9}')
# The GPU Operator gives this label to each node on which it runs a device plugin.
_HAS_A_PLUGIN = re.compile(r'nvidia\.com/gpu\.deploy\.(?:sandbox-)?device-plugin"?(?:=|: ?"?)true')
_GPU_PREFIXES = ("nvidia.com/", "amd.com/")


def read_nodes(lines: list[str]) -> list[Finding] | None:
    """Return a finding for each resource that has fewer allocatable than its capacity, or None if no node is there."""
    nodes: list[dict[str, dict[str, int]]] = []
    amounts = None
    labelled: set[int] = set()  # the positions of the nodes with that label, which comes before the amounts
    for line in lines:
        if section := _SECTION.fullmatch(line):
            name = section[1].lower()
            if not nodes or name in nodes[-1]:
                nodes.append({})
            nodes[-1][name] = {}
            amounts = nodes[-1][name]
        elif amounts is not None and (amount := _AMOUNT.fullmatch(line)):
            if amount[1].startswith(_GPU_PREFIXES) and amount[2].isdecimal():
                amounts[amount[1]] = int(amount[2])
            elif amount[1] == "storage" and nodes:  # a volume has a capacity too
                nodes[-1] = {name: found for name, found in nodes[-1].items() if found is not amounts}
        else:
            amounts = None
            if _HAS_A_PLUGIN.search(line):
                labelled.add(len(nodes))
    whole = [
        node
        for position, node in enumerate(nodes)
        if node.keys() == {"capacity", "allocatable"} and (node["capacity"] or position in labelled)
    ]
    if not whole:
        return None
    withdrawn = [
        _withdrawn(resource, capacity, node["allocatable"].get(resource, 0))
        for node in whole
        for resource, capacity in node["capacity"].items()
        if node["allocatable"].get(resource, 0) < capacity
    ]
    return withdrawn + [_without_gpus(node["capacity"]) for node in whole if not any(node["capacity"].values())]


def _without_gpus(capacities: dict[str, int]) -> Finding:
    """Only warn, since the node may offer its GPUs through DRA, or under a name of the cluster's own."""
    evidence = [f"{resource}: capacity 0" for resource in capacities]
    summary = "A node has had a device plugin for GPUs, or is labelled for one, and has no GPU in its capacity."
    fix = "Unless the node uses DRA, check that the device plugin's pod runs on it, and add that pod's log."
    return finding("device-not-advertised", Subject("log"), summary, evidence, fix, warning=True)


def _withdrawn(resource: str, capacity: int, allocatable: int) -> Finding:
    evidence = [f"{resource}: capacity {capacity}, allocatable {allocatable}"]
    if allocatable:
        summary = f"A device plugin has withdrawn {capacity - allocatable} of a node's {capacity} {resource}."
        return finding("gpus-unhealthy", Subject("log"), summary, evidence)
    # The kubelet does this itself when a plugin goes away.
    summary = f"A node has {capacity} of {resource} and offers none. Its device plugin has stopped, or withdrawn them."
    fix = "Read the log of the device plugin on that node, and restart it."
    return finding("device-not-advertised", Subject("log"), summary, evidence, fix)
