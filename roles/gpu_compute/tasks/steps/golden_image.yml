---
- name: Write the golden image's build context
  gpuproof.core.gpu_golden_image:
  module_defaults:
    gpuproof.core.gpu_golden_image: "{{ __gpu_settings.options.gpu_golden_image }}"
  register: __gpu_outcome
  failed_when: false
