---
- name: Check the cluster
  gpuproof.core.gpu_preflight:
  module_defaults:
    gpuproof.core.gpu_preflight: "{{ __gpu_settings.options.gpu_preflight }}"
  register: __gpu_preflight
  failed_when: false
