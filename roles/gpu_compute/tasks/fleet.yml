---
- name: Test many nodes
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: fleet
    __gpu_work: fleet
    __gpu_steps:
      fleet: "{{ __gpu_outcome }}"
