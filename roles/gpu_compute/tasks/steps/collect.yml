---
- name: Judge the run
  gpuproof.core.gpu_collect:
  module_defaults:
    gpuproof.core.gpu_collect: "{{ __gpu_settings.options.gpu_collect }}"
  register: __gpu_outcome
  failed_when: false
  when: not ansible_check_mode
