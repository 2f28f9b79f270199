"""The rendered user data in a real VM. The verdict comes from that VM's serial console."""

from pathlib import Path

import pytest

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


def test_a_real_guest_passes_then_powers_itself_off(lab, user):
    lab.play(guest={"burn": {"batch_seconds": 2}})

    played = user.play("gpu_stress", mode="passthrough", image=IMAGE, duration=20, linger=10, wait="false")
    assert played.status == 0
    guest = eventually(lambda: lab.consoles)[0].guest
    assert eventually(guest.ending, 900, "the guest's power-off") == "Succeeded"
    journal = guest.journal.read_text()
    played = user.play("gpu_stress", mode="passthrough", image=IMAGE, duration=20, linger=10)

    result = played.result
    assert (played.status, result["verdict"], ids(result)) == (0, "pass", [])
    assert "log-unread" not in ids(result, "warning")
    assert result["gpus"][0]["utilization"]["mean"] == 100
    assert "Cloud-init" in Path(result["run"]["folder"], "console.log").read_text()
    assert {"agent:", "kernel:", "journal:", "gpu-burn:"} <= {line.split()[1] for line in result["journal"]}
    assert "gpu-burn: GPU 0: OK" in journal
    assert user.has_nothing_left()


def test_a_killed_tool_a_planted_xid_and_a_reboot_each_reach_the_verdict(lab, user):
    xid = "NVRM: Xid (PCI:0000:0c:00): 48, pid=1, name=gpu-burn, An uncorrectable double bit error"
    troubles = {"xid": {"after": 1, "line": xid}, "killed": {"after": 2}, "reboots": {"after": 3}}
    lab.play(guest={"burn": {"batch_seconds": 2, **troubles}})

    played = user.play("gpu_stress", image=IMAGE, duration=30, timeouts="silence=600")

    assert (played.result["verdict"], played.result["run"]["state"]) == ("fail", "finished")
    assert {"xid-hardware", "guest-restarted", "tool-crashed"} <= set(ids(played.result))
    assert "killed by signal 9" in told(found(played.result, "tool-crashed"))
    assert user.has_nothing_left()
