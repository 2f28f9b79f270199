---
- name: Check the cluster
  gpuproof.core.gpu_preflight:
    capacity_timeout: 0
  module_defaults: &options
    gpuproof.core.gpu_preflight: "{{ __gpu_settings.options.gpu_preflight }}"
  register: __gpu_preflight
  failed_when: false

- name: Wait for a busy GPU to become free
  gpuproof.core.gpu_preflight:
  module_defaults: *options
  register: __gpu_waited
  failed_when: false
  when: __gpu_preflight.busy | default(false) and __gpu_settings.settings.capacity_timeout > 0
