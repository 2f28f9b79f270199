"""Test again the nodes that did not pass in an earlier fleet, in a way that could find their faults again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from .._common.objects import Object
from .._findings.catalogue.entry import FAIL
from .._findings.finding import PASS, SKIPPED, Finding, effect_of, finding, findings_in
from .._findings.subject import Subject
from .._judge.baseline import FIGURES, speed_settings
from .._model import result
from .._model.result_types import GpuResult, NodeResult, Result, RetestResult
from .._settings.schema import Settings
from .plan import NodePlan

# The faults that show only with a threshold that is off by default, and those that show only with another setting.
NEEDS_A_THRESHOLD = {"throughput-too-low": "min_throughput", "link-degraded": "degraded_link_fails"}
_NEEDS_A_SETTING = {
    "gpus-missing": "expected_gpus",
    "wrong-model": "expected_model",
    "below-baseline": "baseline",
    **NEEDS_A_THRESHOLD,
}
# The faults that show only beside the cards of other nodes.
SEEN_BESIDE_OTHERS = ("slower-than-fleet", "results-outvoted")
# The faults that show only in a run that has several of the node's cards. Not every tool copies between them.
SEEN_IN_COPIES = ("peer-copy-corrupted", "peer-copy-slow")
SEEN_BETWEEN_CARDS = ("nvlink-down", "nvlink-errors", "nvswitch-fault", *SEEN_IN_COPIES)
# So many of each model's good cards stand in for those other nodes, with these of their fields.
_PEERS_OF_A_MODEL = 17
_PEER_FIELDS = (
    *("index", "node", "run", "uuid", "name", "driver", "device_name", "shared", "mig", "compute_path"),
    *("errors", "digests", "temperature", "clock", "power", "power_limit", *FIGURES),
)


class Retest(NamedTuple):
    nodes: list[str]
    peers: list[Object]
    earlier_nodes: dict[str, Object]  # each node of the first fleet, with its most `gpus` and all its `faults` so far


def is_due(node: NodeResult) -> bool:
    """Return whether a node of a result did not pass, or has GPUs that were too busy to be tested."""
    return node["verdict"] not in (PASS, SKIPPED) or bool(node.get("busy"))


def from_result(document: Result, settings: Settings, has_baseline: bool) -> Retest:
    """Return what to test again. Raise ValueError with what makes the result useless for that.

    The result may be that of a retest, which hands on what it knew of the fleets before it.
    """
    run = document["run"]
    prefix = settings.prefix
    if document["kind"] != "fleet":
        raise ValueError(f"it is the result of a {document['kind']}, and not of a fleet")
    if not document["nodes"]:
        raise ValueError("its fleet was interrupted, or never began")
    if run["state"] in (result.STARTING, result.RUNNING):
        raise ValueError("its fleet was not over. Collect it first")
    named = settings.nodes or list(filter(None, [settings.node]))
    nodes = [node["name"] for node in document["nodes"] if is_due(node) and (not named or node["name"] in named)]
    if not nodes:
        raise ValueError(f"none of {prefix}nodes is left to retest in it" if named else "every node has passed in it")
    if run["mode"] != settings.mode:
        raise ValueError(f"it is of {prefix}mode={run['mode']}")
    asked = asdict(settings) | settings.thresholds.to_dict() | {"baseline": has_baseline}
    asked |= {"tool": run["tool"]} if run["tool"] == settings.fallback_tool else {}
    compared = [name for name in speed_settings(run["tool"]) if name != "load_shape"]  # a retest is always flat
    unlike = [f"{prefix}{name}={run.get(name)}" for name in compared if run.get(name) != asked[name]]
    was_shaped = bool(run["load_shape"])
    handed_on = handed_on_by(document)
    had_cards_together = handed_on.get("settings", {}).get("fleet_per") != "gpu"
    earlier_nodes = _earlier_nodes(document, handed_on["earlier_nodes"])
    for node in nodes:
        for fault in earlier_nodes[node]["faults"]:
            if was_shaped and fault in SEEN_BESIDE_OTHERS:
                raise ValueError(
                    f"{node} had {fault} under a shape, which leaves a retest nothing to compare with. "
                    f"Run the whole fleet again without {prefix}load_shape"
                )
            if needed := _lacking(fault, asked, unlike, had_cards_together, prefix):
                raise ValueError(f"{node} had {fault}, which only a retest with {needed} can find")
    good = [gpu for gpu in document["gpus"] if gpu["verdict"] == PASS and gpu["node"] not in nodes]
    peers = _peers([*map(result.gpu_from_stored, handed_on["peers"]), *good])
    return Retest(nodes, [] if unlike or was_shaped else peers, earlier_nodes)


def lost_gpus(node: NodePlan, earlier: Object) -> Iterator[Finding]:
    """Keep a node from passing without a card that it had. A faulty card often does not come back from a reboot."""
    if 0 < node.total < earlier["gpus"]:
        summary = f"{node.name} has {node.total} GPUs, and had {earlier['gpus']} in the earlier fleet."
        fix = "Replace or reseat the missing card. If the node is to have fewer, state the number in gpu_expected_gpus."
        yield finding("gpus-untested", Subject("node", node.name), summary, fix=fix)


def _lacking(fault: str, asked: Object, unlike: list[str], had_cards_together: bool, prefix: str) -> str:
    """Return the setting without which the fault could not show again, or nothing."""
    if fault in _NEEDS_A_SETTING and not asked[_NEEDS_A_SETTING[fault]]:
        return prefix + _NEEDS_A_SETTING[fault]
    if fault in SEEN_BETWEEN_CARDS and asked["fleet_per"] != "node" and had_cards_together:
        return f"{prefix}fleet_per=node"
    return unlike[0] if unlike and fault in (*SEEN_BESIDE_OTHERS, *SEEN_IN_COPIES) else ""


def handed_on_by(document: Result) -> RetestResult:
    """Return what a fleet's result has kept for a retest. One of the first release has kept nothing."""
    return document["retest"] or {"earlier_nodes": {}, "peers": []}


def _earlier_nodes(document: Result, handed_on: dict[str, Object]) -> dict[str, Object]:
    nodes = dict(handed_on)
    faults = defaultdict(list)
    for item in findings_in(document):
        if item.subject.kind == "node" and effect_of(item) == FAIL:
            faults[item.subject.name].append(item.id)
    for row in (row for row in document["nodes"] if row["verdict"] != SKIPPED or is_due(row)):
        before = nodes.get(row["name"], {"gpus": 0, "faults": []})
        nodes[row["name"]] = {
            "gpus": max(before["gpus"], row["total"]),
            "faults": sorted({*before["faults"], *faults[row["name"]]}),
        }
    return nodes


def _peers(gpus: Sequence[GpuResult]) -> list[Object]:
    """Return the cards around each model's median."""
    models: dict[object, list[GpuResult]] = defaultdict(list)
    for gpu in gpus:
        models[gpu["name"], gpu["compute_path"], gpu["mig"], gpu["device_name"]].append(gpu)
    peers = []
    for alike in models.values():
        alike.sort(key=lambda gpu: next((result.mean(gpu, name) for name in FIGURES if gpu[name]), 0))
        first = max(0, (len(alike) - _PEERS_OF_A_MODEL) // 2)
        peers += [{name: gpu.get(name) for name in _PEER_FIELDS} for gpu in alike[first : first + _PEERS_OF_A_MODEL]]
    return peers
