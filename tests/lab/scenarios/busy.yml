---
# Another workload holds both cards.
holders:
  training: {node: gpu-1, requests: {nvidia.com/GA102GL_A10: 2}}
