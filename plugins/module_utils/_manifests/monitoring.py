"""The objects that get a run's metrics scraped. The run's VM or pod owns them, so they go with it."""

from __future__ import annotations

from .._common.objects import Object, owned_by
from .._model.run import RUN_ID, Run
from .._settings.schema import Settings
from .alerts import rule_group

PORT_NAME = "metrics"
SCRAPE_INTERVAL = "15s"

_OPERATOR = "monitoring.coreos.com/v1"


def service(workload: Object, run: Run, settings: Settings) -> Object:
    spec = {
        # Prometheus scrapes the pod itself, so a fleet need not use up the cluster's addresses.
        "clusterIP": "None",
        "selector": {RUN_ID: run.id},
        "ports": [{"name": PORT_NAME, "port": settings.metrics_port, "targetPort": settings.metrics_port}],
    }
    return _owned("v1", "Service", spec, workload, run, settings)


def service_monitor(workload: Object, run: Run, settings: Settings) -> Object:
    # A guest does not know its node.
    node = {"action": "replace", "sourceLabels": ["__meta_kubernetes_pod_node_name"], "targetLabel": "node"}
    spec = {
        "selector": {"matchLabels": {RUN_ID: run.id}},
        "endpoints": [{"port": PORT_NAME, "path": "/metrics", "interval": SCRAPE_INTERVAL, "relabelings": [node]}],
    }
    return _owned(_OPERATOR, "ServiceMonitor", spec, workload, run, settings)


def prometheus_rule(workload: Object, run: Run, settings: Settings) -> Object:
    spec = {"groups": [rule_group(run.thresholds_with({}), run.id)]}
    return _owned(_OPERATOR, "PrometheusRule", spec, workload, run, settings)


def _owned(api_version: str, kind: str, spec: Object, workload: Object, run: Run, settings: Settings) -> Object:
    metadata: Object = {
        "name": run.object_name,
        "namespace": run.namespace,
        "labels": {**settings.metrics_labels, **run.labels()},
    }
    manifest = {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}
    # In check mode, the workload is only a manifest.
    return owned_by(workload, manifest) if "uid" in workload["metadata"] else manifest
