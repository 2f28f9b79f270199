"""The rendered user data in a real VM. The verdict comes from that VM's serial console."""

from pathlib import Path

import pytest

from tests import product
from tests.helpers import IMAGE, found, ids, told
from tests.lab.lab import Lab
from tests.lab.processes import eventually
from tests.lab.qemu import QemuGuest, image_folder

pytestmark = pytest.mark.vm


@pytest.fixture(scope="module")
def shared_lab():
    image_folder()
    with Lab(QemuGuest) as lab:
        yield lab


def test_a_real_guest_passes_until_a_planted_xid_a_killed_tool_and_a_reboot(lab, user):
    """One test, because every boot takes a minute."""
    xid = "NVRM: Xid (PCI:0000:0c:00): 48, pid=1, name=gpu-burn, An uncorrectable double bit error"
    troubles = {"xid": {"after": 15, "line": xid}, "killed": {"after": 16}, "reboots": {"after": 1}}
    lab.play(guest={"asset_tag": "gpuproof-boot-7", "burn": {"batch_seconds": 2, **troubles}})

    healthy = user.play("gpu_stress", mode="passthrough", image=IMAGE, observe=10)

    result = healthy.result
    assert (healthy.status, result["verdict"], ids(result)) == (0, "pass", [])
    assert "log-unread" not in ids(result, "warning")
    assert result["gpus"][0]["utilization"]["mean"] == 100
    console = Path(result["run"]["folder"], "console.log").read_text()
    assert "Cloud-init" in console
    transcript = product.Transcript(result["run"]["id"], console.splitlines())
    assert transcript.summaries()[-1].boot == 7  # as a planned restart would have told it
    assert {"agent:", "kernel:", "journal:", "gpu-burn:"} <= {line.split()[1] for line in result["journal"]}

    journal = lab.consoles[0].guest.journal
    eventually(lambda: "fault: restarted" in journal.read_text(), 600, "the guest's reboot")
    assert "gpu-burn: GPU 0: Simulated A10" in journal.read_text()
    result = user.play("gpu_collect", observe=10).result

    assert result["verdict"] == "fail"
    assert {"xid-hardware", "guest-restarted", "tool-crashed"} <= set(ids(result))
    assert "killed by signal 9" in told(found(result, "tool-crashed"))
