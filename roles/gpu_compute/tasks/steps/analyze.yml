---
- name: Judge the log files
  gpuproof.core.gpu_analyze:
  module_defaults:
    gpuproof.core.gpu_analyze: "{{ __gpu_settings.options.gpu_analyze }}"
  register: __gpu_outcome
  failed_when: false
