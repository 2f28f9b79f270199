---
- name: Test the host's GPUs
  gpuproof.core.gpu_host:
    check_only: "{{ __gpu_work == 'check' }}"
  module_defaults:
    gpuproof.core.gpu_host: "{{ __gpu_settings.options.gpu_host | default({}) }}"
  register: __gpu_outcome
  failed_when: false
  when: __gpu_valid

- name: Keep the host's outcome for the joint report
  ansible.builtin.set_fact:
    __gpu_of_host: "{{ __gpu_outcome if __gpu_valid else __gpu_settings }}"
