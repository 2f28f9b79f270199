---
- name: Judge log files
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: analysis
    __gpu_steps: [analyze]
