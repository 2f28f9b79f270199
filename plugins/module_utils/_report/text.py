"""Results as lines for people."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._agent.summary import Summary
from .._agent.text import plain
from .._data import Object
from .._findings.model import PASS, Finding, errors
from .._results.result import RUNNING, STARTING
from .._results.work import throughput

EVIDENCE_SHOWN = 6
INVENTORY_SHOWN = 50


class Line(NamedTuple):
    text: str
    tone: str = ""  # a severity or a verdict, for the colour


def finding_lines(findings: list[Finding]) -> list[Line]:
    lines = []
    for item in findings:
        lines.append(
            Line(f"{item['severity'].upper()} {item['id']} ({item['subject']}): {item['summary']}", item["severity"])
        )
        if item["severity"] == "info" and item["id"] != "node-ruled-out":
            continue  # result.json has the rest
        lines += [Line(f"  Seen: {line}") for line in item["evidence"][:EVIDENCE_SHOWN]]
        first, *commands = item["fix"].split("\n")
        lines += [Line(f"  Fix:  {first}"), *(Line(f"        {command}") for command in commands)]
    return lines


def failure_message(findings: list[Finding]) -> str:
    """One line for a failed task."""
    first = errors(findings)[0]
    return f"{first['summary']} Fix: {' '.join(first['fix'].splitlines())}"


def summary_lines(result: Object, commands: dict[str, str], result_file: str | None) -> list[Line]:
    """The closing summary. Its last line is the verdict."""
    run, lines = result["run"], []
    if result["inventory"] and not run["id"]:
        lines += _inventory(result["inventory"])
    if run["id"]:
        where = f" on {run['node']}" if run["node"] else ""
        load = f", {run['load_seconds']:.0f} s of load" if run["load_seconds"] else ""
        what = f"{run['count']} x {run['device_name']} ({run['mode']}){where}, {run['tool']} {run['precision']}{load}"
        lines.append(Line(plain(f"Run {run['namespace']}/{run['name']}: {what}")))
    lines += _gpus(result["gpus"])
    lines += finding_lines(result["findings"])
    lines += [
        Line(f"{title}: {path}") for title, path in (("Evidence", run["folder"]), ("Result", result_file)) if path
    ]
    going = run["in_cluster"] and run["state"] in (STARTING, RUNNING)
    if going:
        lines.append(Line("STILL RUNNING: the VM holds its GPUs.", "warning"))
        lines.append(Line(f"  Collect: {commands['collect']}"))
    elif run["in_cluster"]:
        lines.append(Line("The VM is still in the cluster."))
    if run["in_cluster"]:
        lines.append(Line(f"  Remove:  {commands['cleanup']}"))
    return [*lines, _verdict(result, going)]


def cleanup_lines(cleanup: Object, check_mode: bool) -> list[str]:
    if "removed" not in cleanup:
        return []
    verb, namespace = "Would remove" if check_mode else "Removed", cleanup["namespace"]
    lines = [f"{verb} {namespace}/{run['name']}. Evidence: {run['folder']}" for run in cleanup["removed"]]
    left = [f"Left alone: {run['name']}, which belongs to {run['owner']}" for run in cleanup["remaining"]]
    return (lines or [f"Nothing was removed from the namespace {namespace}."]) + left


def progress_figures(summary: Summary) -> str:
    """The latest readings, as a range where the GPUs differ."""
    figures = []
    for name, unit in (("utilization", "% busy"), ("temperature", "C"), ("power", "W"), ("throughput", summary.unit)):
        gauges = [throughput(gpu) if name == "throughput" else gpu.gauges.get(name) for gpu in summary.gpus]
        values = sorted({round(gauge.last) for gauge in gauges if gauge})
        if values:
            figures.append(f"{values[0]}{f'-{values[-1]}' if len(values) > 1 else ''} {unit}")
    return ", ".join(figures) or "warming up"


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _verdict(result: Object, going: bool) -> Line:
    verdict, causes = result["verdict"], errors(result["findings"])
    if verdict == PASS:
        note = "ready to run" if result["kind"] == "preflight" else "so far; STILL RUNNING" if going else ""
    else:
        note = causes[0]["summary"] if causes else "nothing has been tested yet"
    return Line(
        f"Verdict: {verdict.upper()}{f' ({note})' if note else ''}", verdict if causes or verdict == PASS else ""
    )


def _inventory(rows: list[Object]) -> list[Line]:
    cells = [
        [row["node"], row["mode"], row["resource"], "?" if row["free"] is None else row["free"], row["total"]]
        for row in rows
    ]
    more = [Line(f"and {len(rows) - INVENTORY_SHOWN} more in result.json")] * (len(rows) > INVENTORY_SHOWN)
    return _table(["NODE", "MODE", "RESOURCE", "FREE", "TOTAL"], cells[:INVENTORY_SHOWN]) + more


def _gpus(gpus: list[Object]) -> list[Line]:
    def figure(spread: Object | None, which: str) -> str:
        return f"{spread[which]:.0f} {spread['unit']}" if spread else "n/a"

    columns = (("throughput", "mean"), ("utilization", "mean"), ("temperature", "max"), ("power", "mean"))
    cells = [
        [gpu["index"], gpu["name"], *(figure(gpu[name], which) for name, which in columns), gpu["errors"]]
        for gpu in gpus
    ]
    return _table(["GPU", "NAME", "THROUGHPUT", "BUSY", "HOTTEST", "POWER", "ERRORS"], cells) if gpus else []


def _table(heading: Sequence[object], rows: Sequence[Sequence[object]]) -> list[Line]:
    cells = [[plain(str(cell)) for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [Line("  ".join(map(str.ljust, row, widths)).rstrip()) for row in cells]
