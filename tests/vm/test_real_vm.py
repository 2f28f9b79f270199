"""The rendered user data in a real VM. The verdict comes from that VM's serial console."""

from pathlib import Path

import pytest

from tests.helpers import IMAGE, ids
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
    assert (played.status, result["verdict"], ids(result, "warning")) == (0, "pass", ["run-finished-earlier"])
    assert result["gpus"][0]["utilization"]["mean"] == 100
    assert "Cloud-init" in Path(result["run"]["folder"], "console.log").read_text()
    assert {"agent:", "kernel:", "journal:", "gpu-burn:"} <= {line.split()[1] for line in result["journal"]}
    assert "gpu-burn: GPU 0: OK" in journal
    assert user.has_nothing_left()
