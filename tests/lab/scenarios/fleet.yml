---
# Six nodes with two cards each: one card is slow, one faulty, one node tainted and one busy.
nodes:
  gpu-1: &healthy
    resources: {nvidia.com/GA102GL_A10: 2}
  gpu-2: {resources: {nvidia.com/NVIDIA_A10-12Q: null, nvidia.com/GA102GL_A10: 2}}
  slow:
    <<: *healthy
    guest_on_card: {1: {burn: {rate: 9000}}}
  faulty:
    <<: *healthy
    guest_on_card: {0: {burn: {faulty: {gpu: 0, after: 2}}}}
  tainted:
    <<: *healthy
    taints: [{key: maintenance, effect: NoSchedule}]
  busy: *healthy
holders:
  training: {node: busy, requests: {nvidia.com/GA102GL_A10: 2}}
