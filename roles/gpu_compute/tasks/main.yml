---
- name: Stress the GPUs
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: stress
    __gpu_steps: [preflight, launch, collect]
