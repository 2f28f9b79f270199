"""Every finding that gpuproof can report. An id never changes once it is released."""

from __future__ import annotations

from . import of_cluster, of_guest, of_metrics, of_places, of_run, of_setup, of_start

SECTIONS = {
    "Settings, connection and runs": of_run.ENTRIES,
    "Pods and hosts": of_places.CONTAINERS,
    "Restarts": of_places.RESTARTS,
    "The cluster": of_cluster.ENTRIES,
    "Setting a cluster up": of_setup.ENTRIES,
    "The VM": of_start.ENTRIES,
    "The guest and its GPUs": of_guest.ENTRIES,
    "Baselines and fleets": of_places.COMPARISONS,
    "Live metrics": of_metrics.ENTRIES,
}
# In the order of the sections, which is the order in which findings are reported.
CATALOGUE = {entry.id: entry for entries in SECTIONS.values() for entry in entries}
