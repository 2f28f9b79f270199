"""Findings of the checks that the built-in burner makes on itself, and that cards make on each other."""

from __future__ import annotations

from .entry import FAIL, HARDWARE, INCONCLUSIVE, SETUP, Entry

ENTRIES = [
    Entry("results-outvoted", FAIL, HARDWARE,
          "A GPU's product differs from that of most cards of its model, or from its own in another cycle, boot or "
          "MIG instance.",
          "The card computes wrongly without noticing. Take it out of service, and send it to field diagnostics."),
    Entry("results-disagree", FAIL, HARDWARE,
          "Cards of one model got different products from the same matrices, and no majority says which is wrong.",
          "Test them together with more whole cards of the model, in one run (gpu_count) or with gpu_fleet.yml, so "
          "that a majority names the wrong one. Do not replace a card on this finding alone."),
    Entry("burner-suspect", INCONCLUSIVE, SETUP,
          "The built-in burner may be at fault.",
          "Test the GPU with gpu_tool=gpu-burn, or with another gpu_precision. Report the evidence to gpuproof's "
          "maintainers, with the GPU's model and the driver's version.",
          remark="One of its kernels failed its known-answer test in nearly every cell while the others worked, or no "
          "two cards agreed. This says nothing against the GPU."),
]  # fmt: skip
