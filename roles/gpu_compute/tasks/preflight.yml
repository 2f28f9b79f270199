---
- name: Check the cluster only
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: preflight
    __gpu_steps: [preflight]
