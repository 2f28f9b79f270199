"""The pod of gpu_mode=container. It keeps to the restricted Pod Security level."""

from __future__ import annotations

from typing import Any

from .._common.objects import Object, dig, merge_patch
from .._devices.sources import source_of
from .._findings.finding import FindingsError
from .._model.run import Run
from .._settings.schema import STOCK_POD_IMAGE, Settings
from .._settings.validation import invalid
from .scheduling import affinity_to, own_metadata, scheduling_fields, tolerations

AGENT = "agent"
PROBE = "gpu-probe"
_FOLDER = "/opt/gpuproof"
_COMMAND = ["python3", "-I", f"{_FOLDER}/agent.pyz", f"{_FOLDER}/agent.json"]
_NOBODY = 65534
_UNPRIVILEGED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": True}
# An image that is not NVIDIA's would otherwise get nvidia-smi and no libcuda.
_CAPABILITIES = {"name": "NVIDIA_DRIVER_CAPABILITIES", "value": "compute,utility"}


def pod(run: Run, settings: Settings, user_is_assigned: bool = False) -> Object:
    """Return the run's pod. OpenShift assigns a pod's user, and refuses one that names its own."""
    spec: Object = {
        "restartPolicy": "Never",  # a restart would hide the crash, and lose its log
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "securityContext": {
            "runAsNonRoot": True,
            "seccompProfile": {"type": "RuntimeDefault"},
            **({} if user_is_assigned else {"runAsUser": _NOBODY, "runAsGroup": _NOBODY}),
        },
        "containers": [_container(settings)],
        "volumes": [
            {"name": "agent", "secret": {"secretName": run.object_name}},
            {"name": "state", "emptyDir": {}},
            {"name": "tmp", "emptyDir": {}},
        ],
        "tolerations": tolerations(settings),
        **source_of(str(settings.device_name)).workload_fields(run.object_name),
    }
    optional = {
        "runtimeClassName": settings.runtime_class,
        "nodeSelector": settings.node_selector,
        "affinity": settings.node and affinity_to(settings.node),
        "imagePullSecrets": settings.image_pull_secret and [{"name": settings.image_pull_secret}],
    }
    spec |= {key: value for key, value in optional.items() if value}
    metadata = {"name": run.name, "namespace": run.namespace, "labels": run.labels(), "annotations": run.annotations()}
    patched = _patched({**own_metadata(settings), "spec": spec | scheduling_fields(settings)}, settings.pod_patch)
    _check_patched(patched, run, settings)
    # The identity goes on last, so that no patch can make the pod unrecognisable.
    manifest: Object = merge_patch(patched, {"apiVersion": "v1", "kind": "Pod", "metadata": metadata})
    return manifest


def probe(running: Object, uuids: list[str]) -> Object:
    """Return the ephemeral container that probes the GPUs.

    An ephemeral container can request no resource, so it names its GPUs, as a debugging tool would.
    """
    return {
        "name": PROBE,
        "image": running["spec"]["containers"][0]["image"],
        "command": ["nvidia-smi", "--query-gpu=uuid", "--format=csv"],
        "env": [{"name": "NVIDIA_VISIBLE_DEVICES", "value": ",".join(uuids)}, _CAPABILITIES],
        "securityContext": _UNPRIVILEGED,
    }


def _container(settings: Settings) -> Object:
    device = str(settings.device_name)
    # Limits equal to requests suit every quota, and leave each GPU's worker a core.
    amounts = {
        "cpu": str(settings.vm_cpus or 1 + settings.count),
        "memory": settings.vm_memory or f"{2 + 2 * settings.count}Gi",
    }
    gpus = source_of(device).container_resources(device, settings.count)
    return {
        "name": AGENT,
        "image": (settings.image or STOCK_POD_IMAGE).removeprefix("docker://"),
        "command": _COMMAND,
        "env": [_CAPABILITIES],
        "resources": merge_patch({"requests": amounts, "limits": dict(amounts)}, gpus),
        "securityContext": _UNPRIVILEGED,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "volumeMounts": [
            {"name": "agent", "mountPath": _FOLDER, "readOnly": True},
            {"name": "state", "mountPath": "/var/lib/gpuproof"},
            {"name": "tmp", "mountPath": "/tmp"},
        ],
    }


def _patched(target: Any, patch: Any, key: str = "") -> Any:
    """A merge patch would replace the list of containers, and so could not change ours."""
    if isinstance(patch, list) and isinstance(target, list):
        if key == "containers" and patch:
            return [_patched(target[0], patch[0]), *patch[1:]]
        return [*target, *patch]
    if not (isinstance(patch, dict) and isinstance(target, dict)):
        return patch
    merged = target | {name: _patched(target.get(name), value, name) for name, value in patch.items()}
    return {name: value for name, value in merged.items() if value is not None}


def _check_patched(manifest: Object, run: Run, settings: Settings) -> None:
    containers = dig(manifest, "spec", "containers")
    ours = containers[0] if isinstance(containers, list) else None
    if (dig(ours, "name"), dig(ours, "command"), dig(manifest, "spec", "restartPolicy")) != (AGENT, _COMMAND, "Never"):
        problem = f"must leave the restartPolicy, and the name and command of the container {AGENT}"
    elif not _keeps_its_gpus(manifest["spec"], dig(ours, "resources"), run, settings):
        problem = f"must leave the pod {settings.count} of {settings.device_name}, as {settings.prefix}count says"
    else:
        return
    raise FindingsError(invalid(f"{settings.prefix}pod_patch", f"{settings.prefix}pod_patch {problem}."))


def _keeps_its_gpus(spec: Object, resources: Object, run: Run, settings: Settings) -> bool:
    device = str(settings.device_name)
    source = source_of(device)
    if claims := source.workload_fields(run.object_name):
        wanted = [(spec, claims), (resources, source.container_resources(device, settings.count))]
        lists = [(own[0], dig(part, key)) for part, fields in wanted for key, own in fields.items()]
        return all(isinstance(present, list) and claim in present for claim, present in lists)
    return str(dig(resources, "limits", device)) == str(settings.count)
