---
- name: Run the fleet
  gpuproof.core.gpu_fleet:
    remove: "{{ not __gpu_copies }}"
  module_defaults:
    gpuproof.core.gpu_fleet: "{{ __gpu_settings.options.gpu_fleet }}"
  register: __gpu_outcome
  failed_when: false
