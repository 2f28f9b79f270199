---
- name: Stress the GPUs
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: stress
    __gpu_work: stress
    __gpu_steps:
      preflight: "{{ __gpu_preflight }}"
      launch: "{{ __gpu_launch }}"
      collect: "{{ __gpu_outcome }}"
