---
- name: Check the cluster only
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: preflight
    __gpu_work: check
    __gpu_steps:
      earlier: {findings: "{{ __gpu_earlier_findings | default([]) }}"}  # gpu_setup's
      preflight: "{{ __gpu_preflight }}"
