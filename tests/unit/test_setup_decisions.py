"""The set-up's decisions on plain data."""

import pytest
from ansible_collections.gpuproof.core.plugins.module_utils._preflight import patches
from ansible_collections.gpuproof.core.plugins.module_utils._preflight.snapshot import Snapshot

GATE = {"name": "disableMDevConfiguration", "state": "Enabled"}
BY_GATE = {"featureGates": [GATE]}
BY_FIELD = {"virtualization": {"mediatedDevicesConfiguration": {"enabled": False}}}


@pytest.mark.parametrize(
    ("release", "spec", "expected"),
    [
        ("1.18.1", {}, BY_GATE),
        ("1.18.1", {"featureGates": [{"name": "DisableMDEVConfiguration", "state": "Disabled"}]}, BY_GATE),
        ("1.19.0", {}, BY_FIELD),
        ("1.20.0", {"featureGates": [{**GATE, "state": "Disabled"}]}, BY_FIELD),
        ("4.22.0", {}, BY_GATE),
        ("4.23.0", {"virtualization": {"mediatedDevicesConfiguration": {"enabled": True}}}, BY_FIELD),
        (None, {}, BY_GATE),
    ],
)
def test_hyperconverged_gets_the_switch_for_vgpus_that_its_release_has(release, spec, expected):
    hco = {"apiVersion": "hco.kubevirt.io/v1", "spec": spec}
    if release:
        hco["status"] = {"versions": [{"name": "operator", "version": release}]}
    edit = patches.mdev_handling_off(Snapshot("default", "me", hyperconverged=hco))
    assert edit.merge_patch(hco) == {"spec": expected}
