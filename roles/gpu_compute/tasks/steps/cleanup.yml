---
- name: Save the evidence and remove the runs
  gpuproof.core.gpu_cleanup:
    remove: "{{ not __gpu_copies }}"
  module_defaults:
    gpuproof.core.gpu_cleanup: "{{ __gpu_settings.options.gpu_cleanup }}"
  register: __gpu_outcome
  failed_when: false
