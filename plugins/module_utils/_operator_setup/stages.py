"""The set-up's stages up to Helm's: find out, decide, and make the changes that come first.

The gpu_setup role runs kubernetes.core's Helm modules between them, with the options that they return.
"""

from __future__ import annotations

import shlex
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._common.modes import CONTAINER, PASSTHROUGH
from .._common.objects import Object, condition, dig, name_of
from .._devices import patches
from .._findings.finding import FindingsError, errors, finding
from .._kube import kinds
from .._kube.client import ApiError, Cluster, tolerating
from .._model.snapshot import Node, Snapshot
from .._preflight import namespace
from .._preflight.gather import gather_snapshot
from .._settings.schema import Settings
from . import helm, manager, nfd, nodes, prerequisites
from .change_log import ChangeLog
from .operators import gpu_clusters, kind_of, operator_deployments
from .release import Release

# The Operator's pods load kernel modules.
_PRIVILEGED = {"pod-security.kubernetes.io/enforce": "privileged"}
_DEFINITION_SECONDS = 30


class SetUp:
    def __init__(self, login: Mapping[str, Any], settings: Settings, folder: str, earlier: Object) -> None:
        """`earlier` has the results so far: the stages' by name, and Helm's as info, pull, template and install."""
        prerequisites.check_settings(settings)
        self._login = login
        self._settings = settings
        self._workspace = helm.Workspace(folder)
        self._results = {name: result for name, result in earlier.items() if not result.get("skipped")}
        self._cluster = Cluster(login)

    def inspect(self) -> Object:
        """Find out whether the Operator is Helm's to change."""
        settings = self._settings
        workspace = self._workspace
        prerequisites.check_not_for_dra(gpu_clusters(self._cluster), self._cluster.find(kinds.CLUSTER_POLICY))
        subscriptions, helm_charts = (self._cluster.find(kind) for kind in (kinds.SUBSCRIPTION, kinds.HELM_CHART))
        if reason := manager.left_alone(self._operator_parts(), subscriptions, helm_charts, settings):
            return {"findings": [reason], "without_chart": True}
        version = workspace.link_program(settings.helm)
        environment = workspace.write_login(self._login)
        states = ["deployed", "failed", "pending", "uninstalling"]
        info = {**self._names(), "release_state": states}
        return {"environment": environment, "info": info, "install_options": helm.install_options(version)}

    def choose(self) -> Object:
        """Decide on the version and the values. A release that has both needs no chart."""
        settings = self._settings
        workspace = self._workspace
        release = self._release()
        if not release.status and self._operator_parts():
            return {"findings": [manager.without_release(settings)], "without_chart": True}
        release.check_settled()
        if release.is_current:
            return {"through_helm": True, "without_chart": True}
        workspace.write_values(release.new_values)
        workspace.charts.mkdir()
        if helm.is_local(settings.operator_chart):
            return {"through_helm": True, "local": True}
        source = {"chart_ref": settings.operator_chart, "chart_version": release.version}
        if not settings.operator_chart.startswith("oci://"):
            source["repo_url"] = settings.operator_repository
        pull = {name: shlex.quote(value) for name, value in source.items() if value}
        pull |= {"binary_path": str(workspace.program), "destination": str(workspace.charts)}
        return {"through_helm": True, "pull": pull}

    def unpack(self) -> Object:
        """Put the chart in its place, from wherever it comes."""
        self._raise_failure("pull", "chart-unusable", "fetch the chart")
        if "pull" in self._results:
            self._workspace.adopt_download()
        else:
            self._workspace.link_chart(self._settings.operator_chart)
        return {"template": {**self._chart_options(), "include_crds": True, "disable_hook": True}}

    def prepare(self, journal: ChangeLog) -> Object:
        """Refuse what would do harm, before any change. Then make the changes that must precede Helm's."""
        settings = self._settings
        self._raise_failure("template", "chart-unusable", "render the chart")
        rendered = self._rendered()
        now = self._survey()
        policy = now.policy
        if rendered is not None:
            release = self._release()
            chart = self._workspace.chart()
            release.check_chart(chart)
            policy = release.policy_after(now.policy, rendered)
        labels = nodes.new_labels(now, settings)
        then = nodes.foreseen(now, policy, labels)
        findings = prerequisites.check(then, settings, bool(dig(self._results, "choose", "through_helm")))
        if not errors(findings):
            findings += nodes.objections(now, nodes.moves(now, then), settings)
            self._check_rights(now, bool(labels))
        if errors(findings):
            return {"findings": findings}

        outcome: Object = {"findings": findings, "ready": True}
        if rendered is not None:
            self._make_namespace(journal)
            for definition in release.definitions(chart, rendered):
                self._define(definition, journal, create=bool(release.status))
        # Labels go first, or a new Operator would begin by installing the container driver on the nodes.
        for name, changes in labels.items():
            self._label(name, changes, journal)
        if rendered is not None:
            verb = f"upgrade {release.subject} with" if release.status else f"install {release.subject} from"
            journal.record(release.subject, *release.differences(chart, rendered), f"{verb} {chart}")
            options = self._results["inspect"]["install_options"]
            outcome["install"] = {**self._chart_options(), **options, "timeout": f"{settings.setup_timeout}s"}
            self._workspace.write_login(self._login)  # a short-lived token may have aged
        return outcome

    def check_installed(self) -> None:
        self._raise_failure("install", "helm-failed", "install or upgrade the release")

    def planned_policy(self) -> Object | None:
        """The ClusterPolicy that Helm would make. It holds values, and so is in no task's result."""
        rendered = self._rendered()
        return None if rendered is None else self._release().policy_after(self._survey().policy, rendered)

    def _rendered(self) -> list[Object] | None:
        return helm.objects_of(self._results["template"]["stdout"]) if "template" in self._results else None

    def _operator_parts(self) -> list[Object]:
        return [*self._cluster.find(kinds.CLUSTER_POLICY), *operator_deployments(self._cluster)]

    def _release(self) -> Release:
        node = next(self._cluster.each(kinds.NODE), None)
        on_kind = bool(node and Node.of(node).in_kind)
        info = self._results.get("info", {})
        status = info.get("status") or {}
        release = Release(self._settings, status, on_kind, has_nfd=not status and self._runs_nfd())
        if _has_failed(info):
            raise FindingsError(release.failure("helm-failed", "read the release", info))
        return release

    def _runs_nfd(self) -> bool:
        workloads = None
        with tolerating(403):
            workloads = self._cluster.find(kinds.DAEMON_SET) + self._cluster.find(kinds.DEPLOYMENT)
        return nfd.is_running(workloads, self._cluster.each(kinds.NODE))

    def _raise_failure(self, task: str, finding_id: str, doing: str) -> None:
        if _has_failed(self._results.get(task, {})):
            raise FindingsError(self._release().failure(finding_id, doing, self._results[task]))

    def _names(self) -> Object:
        return {
            "binary_path": str(self._workspace.program),
            "release_name": self._settings.operator_release,
            "release_namespace": self._settings.operator_namespace,
        }

    def _chart_options(self) -> Object:
        files = {"chart_ref": str(self._workspace.chart_path), "values_files": [str(self._workspace.values)]}
        return {**self._names(), **files}

    def _survey(self) -> Snapshot:
        # As for a VM in any mode, because only KubeVirt's allow-list knows every name that a GPU goes by.
        snapshot = gather_snapshot(self._cluster, replace(self._settings, mode=PASSTHROUGH))
        needed = ("nodes", "clusterpolicies", "kubevirts", "hyperconvergeds")
        self._refuse([(u.verb, u.group, u.resource) for u in snapshot.unread if u.resource in needed])
        return snapshot

    def _check_rights(self, snapshot: Snapshot, labelling: bool) -> None:
        """A set-up that stopped half-way would leave nodes that serve nobody."""
        wanted = [kinds.NODE] if labelling else []
        if self._settings.mode != CONTAINER:
            wanted.append(kind_of(patches.target(snapshot)))
        asked = [("patch", kind.group, kind.plural) for kind in wanted]
        self._refuse([right for right in asked if not self._cluster.may(*right, None)])

    def _refuse(self, missing: list[tuple[str, str, str]]) -> None:
        if missing:
            summary = f"You may not {', or '.join(f'{verb} {resource}' for verb, _, resource in missing)}."
            fix = "Run the set-up as a cluster administrator. Nothing was changed."
            raise FindingsError(
                finding("permission-missing", "cluster", summary, [namespace.rule(*r) for r in missing], fix)
            )

    def _make_namespace(self, journal: ChangeLog) -> None:
        name = self._settings.operator_namespace
        if not self._cluster.get(kinds.NAMESPACE, None, name):
            body = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": _PRIVILEGED}}
            self._cluster.create(kinds.NAMESPACE, body, journal.check_mode)
            journal.record(f"namespace/{name}", {}, {"labels": _PRIVILEGED}, f"create the namespace {name}")

    def _define(self, definition: Object, journal: ChangeLog, create: bool) -> None:
        """Helm creates the missing ones on a first install, and never again."""
        cluster = self._cluster
        name = name_of(definition)
        old = cluster.get(kinds.CRD, None, name)
        if old:
            new = cluster.patch(kinds.CRD, old, {"spec": definition["spec"]}, journal.check_mode)
            if new["spec"] != old["spec"]:
                journal.record(f"crd/{name}", {"schema": "old"}, {"schema": "the chart's"}, f"update the CRD {name}")
            return
        if create:
            cluster.create(kinds.CRD, definition, journal.check_mode)
        journal.record(f"crd/{name}", {}, {"schema": "the chart's"}, f"create the CRD {name}")
        deadline = time.monotonic() + _DEFINITION_SECONDS
        while create and not journal.check_mode and time.monotonic() < deadline:
            if condition(cluster.get(kinds.CRD, None, name), "Established", "True"):
                break
            time.sleep(0.5)

    def _label(self, name: str, changes: nodes.Labels, journal: ChangeLog) -> None:
        node = self._cluster.get(kinds.NODE, None, name)
        if not node:
            raise ApiError(f"GET node {name}", 404, "it has just been deleted")
        self._cluster.patch(kinds.NODE, node, {"metadata": {"labels": changes}}, journal.check_mode)
        before = {key: value for key, value in dig(node, "metadata", "labels", default={}).items() if key in changes}
        after = {key: value for key, value in changes.items() if value}
        pairs = " ".join(f"{key}={value}" for key, value in after.items())
        journal.record(f"node/{name}", {"labels": before}, {"labels": after}, f"label {name} {pairs}")


def _has_failed(result: Object) -> bool:
    """The role's failed_when clears "failed". These modules give a msg only when they fail."""
    return "msg" in result
