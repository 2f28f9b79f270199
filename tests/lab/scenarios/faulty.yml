---
# GPU 0 gets one batch wrong. gpu-burn prints FAULTY and exits 0.
guest:
  burn:
    faulty: {gpu: 0, after: 2}
