---
- name: Judge log files
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: analysis
    __gpu_work: analyze
    __gpu_steps:
      analyze: "{{ __gpu_outcome }}"
