"""Findings about a guest's subscription, and about the tool that its set-up has chosen."""

from __future__ import annotations

from .entry import FAIL, INFO, SETUP, WARNING, Entry

ENTRIES = [
    Entry("subscription-missing", FAIL, SETUP,
          "RHEL has no packages without a subscription or a mirror.",
          "Create a Secret with the keys org and activationkey, and name it in gpu_subscription_secret. Or set "
          "gpu_package_mirror, add repositories in gpu_guest_setup_script, or use a disk that has the driver.",
          remark="Preflight, which cannot see into the disk, gives a warning."),
    Entry("subscription-refused", FAIL, SETUP,
          "The guest could not register with the Secret that gpu_subscription_secret names.",
          "Check the Secret's keys org and activationkey, and that the guest reaches subscription.rhsm.redhat.com, "
          "if need be through gpu_guest_proxy."),
    Entry("subscription-left", WARNING, SETUP,
          "The guest could not unregister, so it may still count against the subscription.",
          "Remove the system that the evidence names, at console.redhat.com or in your Satellite."),
    Entry("tool-untuned", WARNING, SETUP,
          "Debian's gpu-burn has a cuBLAS that is older than the card, so it may start late and run slowly.",
          "Use gpu_tool=builtin, or name a newer gpu-burn with gpu_tool_url."),
    Entry("default-tool-replaced", INFO, SETUP,
          "The guest has no gpu-burn and no tool was named, so the built-in burner made the load.",
          "Nothing. To insist on gpu-burn, set gpu_tool=gpu-burn, and provide it with gpu_tool_url or "
          "gpu_guest_post_driver_script."),
]  # fmt: skip
