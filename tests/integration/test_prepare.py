"""A golden image that is prepared in the cluster, from its VM to the runs that clone it."""

import base64
import json
from pathlib import Path

import pytest

from tests.helpers import A10, found, ids, told
from tests.lab.guest import SEALING_TOOLS
from tests.lab.objects import at
from tests.lab.processes import eventually
from tests.secret_markers import MARKER, files_in, leaks

pytestmark = pytest.mark.kubevirt

STOCK_GUEST = {
    "tools": [*SEALING_TOOLS, "uname", "ldd", "modprobe", "dkms", "apt-get", "apt-cache", "dpkg", "dpkg-deb"]
}
DRIVER = {"driver_source": "distribution", "driver_module": "proprietary"}
# The base scenario's guest has the driver and the tool already, which makes its set-up short.
EQUIPPED_GUEST = {
    "tools": [*SEALING_TOOLS, "nvidia-smi", "gpu-burn", "modinfo"],
    "system": {"module": {"name": "nvidia", "version": "595.45.04", "license": "Dual MIT/GPL"}},
}


def data_source(user, name="golden"):
    return user.lab.api.get("DataSource", name, user.namespace)


def claims(user):
    return [claim["metadata"]["name"] for claim in user.lab.api.list("PersistentVolumeClaim", user.namespace)]


def published_claim(user):
    """Wait until the image's disk is all that is left of its preparation, and return that disk's name."""
    name = at(data_source(user), "spec.source.pvc.name")
    eventually(lambda: claims(user) == [name] and not user.left(), what="the removal of all but the disk")
    return name


def nothing_is_left(user):
    return user.has_nothing_left() and not data_source(user) and eventually(lambda: not claims(user))


def calls_of_the_guests(lab):
    """The changes that each guest has made to its machine, in the order of their boots."""
    roots = sorted(lab.folder.glob("guest-*"), key=lambda root: int(root.name.removeprefix("guest-")))
    return [(root / "run/calls").read_text() if (root / "run/calls").exists() else "" for root in roots]


def test_the_shipped_account_prepares_an_image_that_runs_and_fleets_clone_with_nothing_to_install(lab, user):
    lab.play(guest=STOCK_GUEST)
    user.become_the_shipped_account()
    settings = {**DRIVER, "package_mirror": f"https://me:{MARKER}@mirror.example"}

    played = user.play("gpu_golden_image", golden_datasource="golden", **settings)

    assert (played.status, played.changed) == (0, True)
    for line in ("] setup: ", "Publishing the disk", "Published the DataSource gpuproof/golden"):
        assert line in played.output
    assert "gpu_stress.yml -e gpu_namespace=gpuproof -e gpu_disk_datasource=golden " in played.output
    assert "nvidia-kernel-dkms" in calls_of_the_guests(lab)[-1]
    disk = published_claim(user)
    assert leaks(files_in(user.results) + json.dumps(data_source(user))) == []

    again = user.prepare(**settings)
    assert (again["changed"], again["state"], published_claim(user)) == (False, "current", disk)

    fleet = user.fleet(image=None, device_name=A10, nodes=["gpu-1"], **again["run_settings"])
    assert (fleet["verdict"], ids(fleet)) == ("pass", [])
    assert not [call for call in calls_of_the_guests(lab)[-1].splitlines() if not call.startswith("systemctl")]

    removed = user.prepare(golden_state="absent")
    assert (removed["changed"], removed["state"]) == (True, "removed")
    assert nothing_is_left(user)
    assert user.prepare(golden_state="absent")["changed"] is False


def test_an_image_is_replaced_only_on_request_and_only_by_one_that_works(lab, user):
    lab.play(guest=EQUIPPED_GUEST, storage={"volumeBindingMode": "WaitForFirstConsumer"}, disks={"csi": True})
    user.become_editor()
    assert user.prepare(check_mode=True)["changed"] is True
    assert nothing_is_left(user)
    assert user.prepare(disk_size="50Gi")["state"] == "prepared"
    first = published_claim(user)

    refused = found(user.prepare(), "golden-settings-differ")
    assert refused["evidence"] == ['gpu_disk_size: the image has "50Gi", and you asked for "40Gi"']
    assert "gpu_disk_size=50Gi" in found(user.preflight(disk_datasource="golden"), "golden-disk-larger")["fix"]
    assert "595.45.04" in told(
        found(user.preflight(disk_datasource="golden", driver_version="610"), "combination-unsupported")
    )
    for change in ({"replace": True}, {"golden_state": "absent"}):
        assert ids(user.prepare(owner="someone", **change)) == ["golden-of-another-owner"]
    assert user.prepare(golden_state="absent", check_mode=True)["changed"] is True

    failed = user.prepare(replace=True, guest_setup_script="exit 3")
    assert "status 3" in told(failed["findings"][0])
    assert published_claim(user) == first

    assert user.prepare(replace=True)["state"] == "prepared"
    assert published_claim(user) != first


def test_a_disk_that_keeps_a_secret_is_not_published_and_leaves_only_its_evidence(lab, user):
    lab.play(guest={**EQUIPPED_GUEST, "free_blocks": f"Proxy {MARKER}"})

    result = user.prepare(guest_proxy=f"http://me:{MARKER}@proxy.example")

    assert (ids(result), "state" in result) == (["golden-image-keeps-secret"], False)
    assert "a secret of gpu_guest_proxy is in /dev/vda2" in told(result["findings"][0])
    assert nothing_is_left(user)
    assert Path(result["folder"], "console.log").exists()
    assert leaks(files_in(user.results) + json.dumps(result)) == []


class Stopped(BaseException):
    pass


def stop_the_playbook(user, at_the_line, **settings):
    class Lines(list):
        def append(self, line):
            if at_the_line in line:
                raise Stopped

    user.progress = Lines()
    with pytest.raises(Stopped):
        user.prepare(**settings)
    user.progress = []


def test_a_stopped_playbook_is_picked_up_and_its_vm_is_never_taken_for_a_test(lab, user):
    lab.play(guest=EQUIPPED_GUEST)
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    user.add("PersistentVolumeClaim", "stock", spec=claim)
    settings = {"disk_pvc": "stock", "guest_setup_script": f"# {MARKER}"}
    stop_the_playbook(user, "Publishing the disk", **settings)
    vm = user.vm("golden-prepare")
    disk = at(vm, "spec.dataVolumeTemplates")[0]
    secret = lab.api.get("Secret", disk["metadata"]["name"], user.namespace)

    assert at(disk, "spec.source.pvc.name") == "stock"
    assert "gpus" not in at(vm, "spec.template.spec.domain.devices")
    assert leaks(base64.b64decode(secret["data"]["userdata"]).decode()) == []  # cloud-init keeps that on the disk
    assert data_source(user) is None
    assert user.collect(name="golden-prepare", finish=False)["verdict"] == "inconclusive"

    assert user.prepare(**settings)["state"] == "prepared"
    assert at(data_source(user), "spec.source.pvc.name") == disk["metadata"]["name"]
    assert user.has_nothing_left()


def test_rhel_is_registered_for_its_set_up_only_and_its_runs_are_told_of_the_fallback(lab, user):
    account = {"org": "1234567", "activationkey": MARKER}
    tools = [*SEALING_TOOLS, "nvidia-smi", "uname", "dnf", "subscription-manager"]
    lab.play(guest={"tools": tools, "system": {"distro": "rhel 9.6", "subscription": account}})
    user.add("Secret", "rhsm", stringData=account)
    settings = {"disk_url": "https://images.example/rhel9.qcow2", "guest_post_driver_script": "dnf install vim"}
    assert ids(user.prepare(check_mode=True, **settings), "warning") == ["subscription-missing"]

    result = user.prepare(subscription_secret="rhsm", **settings)

    assert (result["state"], result["run_settings"]["tool"]) == ("prepared", "builtin")
    calls = calls_of_the_guests(lab)[-1]
    order = ["subscription-manager register", "dnf install vim", "subscription-manager unregister", "dd if=/dev/zero"]
    assert sorted(order, key=calls.index) == order
    assert user.prepare(**settings)["state"] == "current"
    assert ids(user.prepare(tool="gpu-burn", **settings)) == ["golden-settings-differ"]


def test_a_guest_that_crashes_after_sealing_is_not_published(lab, user):
    lab.play(guest={**EQUIPPED_GUEST, "system": {"crashes_at": "poweroff"}})
    result = user.prepare()
    assert ids(result) == ["golden-image-unsealed"]
    assert nothing_is_left(user)


def test_what_cannot_be_prepared_is_refused_before_anything_is_created(lab, user):
    user.add("DataSource", "theirs", spec={"source": {}})
    for state in ("present", "absent"):
        assert ids(user.prepare(golden_datasource="theirs", golden_state=state)) == ["golden-name-taken"]
    assert data_source(user, "theirs")
    assert ids(user.prepare(disk_datasource="golden")) == ["setting-invalid"]
    assert ids(user.prepare(disk_datasource="absent")) == ["disk-source-missing"]
    assert ids(user.prepare(mode="vgpu")) == ["combination-unsupported"]
    user.log_in("editor")  # who has no role here
    assert "datasources" in told(user.prepare()["findings"][0])
    assert not user.left()
