---
- name: Judge a run that exists
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: stress
    __gpu_work: collect
    __gpu_steps:
      collect: "{{ __gpu_outcome }}"
