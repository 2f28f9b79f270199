"""The product's modules under short names."""

from ansible_collections.gpuproof.core.plugins.module_utils._agent import (
    apt,
    distros,
    dnf,
    gpu_burn,
    hashcat,
    history,
    kernel,
    nvidia_smi,
    records,
    telemetry,
)
from ansible_collections.gpuproof.core.plugins.module_utils._agent.config import Setup
from ansible_collections.gpuproof.core.plugins.module_utils._agent.history import History
from ansible_collections.gpuproof.core.plugins.module_utils._agent.summary import Gpu, Summary
from ansible_collections.gpuproof.core.plugins.module_utils._cluster import helm
from ansible_collections.gpuproof.core.plugins.module_utils._cluster.client import Cluster
from ansible_collections.gpuproof.core.plugins.module_utils._findings.catalogue import CATALOGUE, SECTIONS
from ansible_collections.gpuproof.core.plugins.module_utils._findings.model import (
    Stop,
    errors,
    finding,
    ordered,
    verdict,
)
from ansible_collections.gpuproof.core.plugins.module_utils._findings.wording import in_terms_of
from ansible_collections.gpuproof.core.plugins.module_utils._fleet import isolation, outliers
from ansible_collections.gpuproof.core.plugins.module_utils._manifests import user_data
from ansible_collections.gpuproof.core.plugins.module_utils._manifests.golden_image import build_context
from ansible_collections.gpuproof.core.plugins.module_utils._manifests.run import Run
from ansible_collections.gpuproof.core.plugins.module_utils._report.folder import RunFolder, save_latest, save_result
from ansible_collections.gpuproof.core.plugins.module_utils._results import baseline, boots, result, standing
from ansible_collections.gpuproof.core.plugins.module_utils._results.judge import judge, missing_proof
from ansible_collections.gpuproof.core.plugins.module_utils._results.sighting import Sighting
from ansible_collections.gpuproof.core.plugins.module_utils._results.transcript import Transcript
from ansible_collections.gpuproof.core.plugins.module_utils._settings.check import parse
from ansible_collections.gpuproof.core.plugins.module_utils._setup import values
from ansible_collections.gpuproof.core.plugins.module_utils._steps import fleet
from ansible_collections.gpuproof.core.plugins.module_utils._steps.analyze import analyze
from ansible_collections.gpuproof.core.plugins.module_utils._steps.baseline import read as read_baseline
from ansible_collections.gpuproof.core.plugins.module_utils._steps.cleanup import clean_up
from ansible_collections.gpuproof.core.plugins.module_utils._steps.collect import collect
from ansible_collections.gpuproof.core.plugins.module_utils._steps.edge import task_result
from ansible_collections.gpuproof.core.plugins.module_utils._steps.evidence import Evidence
from ansible_collections.gpuproof.core.plugins.module_utils._steps.launch import launch, render
from ansible_collections.gpuproof.core.plugins.module_utils._steps.preflight import preflight
