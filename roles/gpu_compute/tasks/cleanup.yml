---
- name: Remove runs
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: cleanup
    __gpu_work: cleanup
    __gpu_steps:
      cleanup: "{{ __gpu_outcome }}"
