---
- name: Remove runs
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: cleanup
    __gpu_steps: [cleanup]
