"""Set-up and preflight beside the GPU Operator's pods, with their real habits."""

from tests.helpers import A10, IMAGE, ids


def test_set_up_waits_for_a_ready_plugin_to_advertise_its_gpus(admin):
    admin.user.lab.play("bare", operator={"advertise_after": 5})
    assert ids(admin.set_up(nodes=["gpu-1"])) == []
    assert any("gpu-1 waits for its GPUs to be advertised" in line for line in admin.said)
    assert admin.allowed() == ["example.com/nic", A10]


def test_preflight_does_not_blame_vgpus_for_a_passthrough_node_that_offers_nothing(lab, user):
    lab.play("operator", operator={"advertise_after": 600})
    assert ids(user.preflight(image=IMAGE)) == ["device-not-advertised"]
