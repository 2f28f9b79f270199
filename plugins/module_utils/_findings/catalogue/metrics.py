"""Findings about the live metrics. None of them changes the verdict."""

from __future__ import annotations

from .entry import INFO, SETUP, WARNING, Entry

ENTRIES = [
    Entry("metrics-unserved", WARNING, SETUP,
          "The agent could not serve its metrics.",
          "If the port is in use, as 9400 is beside dcgm-exporter, choose another gpu_metrics_port. "
          "gpu_metrics_address must be one of the machine's own.",
          remark="The load and the verdict do not depend on them."),
    Entry("metrics-unreachable", WARNING, SETUP,
          "The agent serves its metrics on loopback, where the run's Service cannot reach them.",
          "Leave gpu_metrics_address at its default, or use :: in an IPv6 cluster."),
    Entry("metrics-unpublished", WARNING, SETUP,
          "The run's Service, ServiceMonitor or PrometheusRule could not be created.",
          "Ask for the rights over Services, ServiceMonitors and PrometheusRules in deploy/rbac.yaml, if the "
          "evidence says that one is missing. Then run the same command again.",
          remark="The run goes on without it."),
    Entry("metrics-operator-absent", INFO, SETUP,
          "The cluster lacks the Prometheus Operator's CRDs, so the run has no ServiceMonitor or no alert rules.",
          "Have Prometheus scrape the run's Service and load deploy/monitoring/rules.yml; see docs/load.md."),
]  # fmt: skip
