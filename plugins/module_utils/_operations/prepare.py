"""Prepare a golden image in the cluster, or remove one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from .._common.objects import Object, dig
from .._findings.finding import Finding, FindingsError, errors, finding, findings_in, ordered, printed, softened
from .._findings.subject import Subject
from .._kube import kinds
from .._kube.client import Cluster
from .._kube.defaults import namespace_of, owner_of
from .._model import result
from .._model.golden_image import PublishedImage, preparation_settings
from .._model.run import Run, run_of
from .._preflight import preparation as checks
from .._preflight.gather import gather_snapshot
from .._settings.schema import Settings
from .._targets.preparation import PreparationTarget
from . import data_source
from .errors import findings_of
from .launch import launch
from .progress import Progress
from .remove import await_removal, delete
from .watch import RunWatcher


def prepare(cluster: Cluster, settings: Settings, say: Callable[[str], None], check_mode: bool) -> Object:
    """Bring the DataSource gpu_golden_datasource into the state that gpu_golden_state names."""
    namespace = namespace_of(cluster, settings)
    job = _Preparer(cluster, replace(settings, namespace=namespace), say, check_mode)
    if settings.golden_state == "absent":
        return job.remove()
    if refusals := checks.check_settings(settings, namespace):
        raise FindingsError(*refusals)
    return job.provide()


class _Preparer:
    def __init__(self, cluster: Cluster, settings: Settings, say: Callable[[str], None], check_mode: bool) -> None:
        self._cluster = cluster
        self._settings = preparation_settings(settings)
        self._say = say
        self._check_mode = check_mode
        self._name = str(settings.golden_datasource)
        self._namespace = str(settings.namespace)
        self._owner = owner_of(cluster, settings)
        self._findings: list[Finding] = []
        self._folder: str | None = None

    def provide(self) -> Object:
        """Prepare the image, unless it is there with these settings."""
        cluster = self._cluster
        settings = self._settings
        snapshot = gather_snapshot(cluster, settings)
        # Without the right to read it, the checks below name every right that is missing.
        image = None if snapshot.denied else self._image()
        if image and data_source.has_its_disk(cluster, image) and not settings.replace:
            return self._keep(image)
        if image:
            data_source.require_ownership(image, self._owner)
        self._findings = checks.check(snapshot, settings)
        if errors(self._findings):
            return self._outcome(changed=False)
        launched = self._prepare()
        return self._outcome(changed=launched, state=None if errors(self._findings) else "prepared")

    def remove(self) -> Object:
        """Remove the DataSource, its disk, and any VM that is preparing it."""
        settings = self._settings
        owner = None if settings.all_owners else self._owner
        image = self._image()
        if image:
            data_source.require_ownership(image, owner)
        found = self._preparation()
        if found:
            self._remove_vm(found[0], run_of(found[0], owner))
        if image:
            data_source.remove(self._cluster, image, settings.timeouts.remove, self._check_mode)
        changed = bool(image or found)
        return self._outcome(changed, state="removed" if changed else "absent")

    def _keep(self, image: PublishedImage) -> Object:
        """Leave an image as it is, and finish what a playbook that was killed after publishing it has left undone."""
        if differences := image.differences(self._settings):
            raise FindingsError(finding("golden-settings-differ", image.subject, None, differences))
        changed = False
        if image.owner == self._owner:
            changed = data_source.prune(self._cluster, image, self._check_mode)
            found = self._preparation()
            if found and found[1].id == image.run_id:
                self._remove_vm(*found)
                changed = True
        data_source.await_ready(self._cluster, self._namespace, self._name, self._settings.timeouts.create)
        return self._outcome(changed, state="current")

    def _prepare(self) -> bool:
        """Launch the VM, follow it and publish its disk. Return whether there was a VM, or would be one."""
        launched = False
        try:
            self._findings += findings_in(launch(self._cluster, self._settings, self._check_mode))
            launched = True
            if not self._check_mode:
                self._follow_and_publish()
        except Exception as error:
            self._findings += findings_of(error)
        if launched and not self._check_mode:
            self._finish()
        return launched

    def _follow_and_publish(self) -> None:
        cluster = self._cluster
        settings = self._settings
        found = self._preparation()
        if not found:
            raise FindingsError(finding("vm-stopped", Subject("vm", f"{self._namespace}/{settings.name}")))
        vm, run = found
        self._say(f"Preparing {self._namespace}/{self._name} in the VM {run.name}, which has no GPU")
        self._say("If you stop this playbook, the VM goes on, and the same command picks it up")
        watcher = RunWatcher(PreparationTarget(cluster, vm, run, settings, may_write=True), settings)
        watcher.wait(Progress(run, settings.observe, self._say, lambda faults: None).update)
        watcher.conclude()  # for its files. Its verdict is about a load, and there was none
        self._folder = str(watcher.evidence.folder.path)
        status = watcher.status
        summary = watcher.evidence.summary
        if summary and status.state == result.FINISHED and not errors(status.findings):
            self._say("Publishing the disk")
            as_prepared = run.settings.copy()
            as_prepared["fallback_tool"] = summary.fallback_tool or None
            data_source.publish(cluster, self._name, replace(run, settings=as_prepared), summary.sealed_driver)
        elif (image := self._image()) and image.run_id == run.id:
            return  # another playbook has followed the same VM, and was quicker
        elif not errors(status.findings):
            self._findings.append(finding("golden-image-unsealed", run.subject, None, status.missing_proof))
        self._findings += status.findings

    def _finish(self) -> None:
        """Remove the VM, and wait until a published image can be cloned."""
        is_published = not errors(self._findings)
        try:
            self._tidy()
        except Exception as error:
            subject = Subject("vm", f"{self._namespace}/{self._settings.name}")
            causes = findings_of(error)
            evidence = [line for item in causes for line in (item.summary, *item.evidence)]
            left = finding("golden-vm-left", subject, None, evidence)
            self._findings.append(left if is_published else softened(left))
            return
        if is_published:
            data_source.await_ready(self._cluster, self._namespace, self._name, self._settings.timeouts.create)

    def _tidy(self) -> None:
        """Remove the VM that has our settings, and whatever a publication that was cut short has left."""
        cluster = self._cluster
        found = self._preparation()
        if not found or found[1].owner != self._owner or found[1].differences(self._settings):
            return
        vm, run = found
        image = PublishedImage.of(cluster.get(kinds.DATA_SOURCE, self._namespace, self._name))
        is_published = bool(image and image.run_id == run.id and data_source.has_its_disk(cluster, image))
        if self._settings.keep and not is_published:
            summary = f"The VM {run.name} was kept, with its disk and the secrets on it, as gpu_keep asks."
            self._findings.append(finding("golden-vm-left", run.subject, summary, warning=True))
            return
        delete(cluster, vm, run)
        if image and image.run_id == run.id and not is_published:
            cluster.delete(kinds.DATA_SOURCE, image.data_source)
        elif image and image.owner == self._owner:
            data_source.prune(cluster, image)
        self._say("Removing the VM")
        await_removal(cluster, run, self._settings.timeouts.remove)

    def _remove_vm(self, vm: Object, run: Run) -> None:
        delete(self._cluster, vm, run, self._check_mode)
        if not self._check_mode:
            await_removal(self._cluster, run, self._settings.timeouts.remove)

    def _image(self) -> PublishedImage | None:
        return data_source.find(self._cluster, self._namespace, self._name)

    def _preparation(self) -> tuple[Object, Run] | None:
        """Return the VM that prepares this image. A stress run or a stranger's VM may have its name."""
        vm = self._cluster.get(kinds.VM, self._namespace, self._settings.name)
        run = Run.of(vm) if vm else None
        return (vm, run) if vm and run and run.is_preparation else None

    def _outcome(self, changed: bool, state: str | None = None) -> Object:
        outcome: Object = {"changed": changed, "findings": printed(ordered(self._findings)), "folder": self._folder}
        if state:
            outcome |= {"state": state, "datasource": f"{self._namespace}/{self._name}"}
        if state in ("prepared", "current") and (image := self._image()):
            outcome["run_settings"] = self._run_settings(image)
        return outcome

    def _run_settings(self, image: PublishedImage) -> dict[str, str]:
        """Return the settings with which a run clones the image. A clone onto other storage is a slow copy."""
        disk = self._cluster.get(kinds.PVC, self._namespace, image.disk)
        defaults = Settings()
        values = {"namespace": self._namespace, "disk_datasource": self._name}
        values["disk_volume_mode"] = dig(disk, "spec", "volumeMode")
        for name in ("storage_class", "disk_size", "mode", "tool"):
            if image.settings[name] != getattr(defaults, name):
                values[name] = image.settings[name]
        if image.settings["fallback_tool"]:
            values["tool"] = image.settings["fallback_tool"]
        return {name: value for name, value in values.items() if value}
