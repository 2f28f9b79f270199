---
- name: Check first
  ansible.builtin.import_tasks: check.yml

- name: Launch the run
  gpuproof.core.kubevirt_gpu_vm:
    device_name: "{{ __gpu_preflight.device_name }}"
  module_defaults:
    gpuproof.core.kubevirt_gpu_vm: "{{ __gpu_settings.options.kubevirt_gpu_vm }}"
  register: __gpu_launch
  failed_when: false
  when: __gpu_preflight.verdict | default('') == 'pass'

- name: Follow the run
  gpuproof.core.gpu_collect:
    finish: true
    remove: "{{ not __gpu_copies }}"
  module_defaults:
    gpuproof.core.gpu_collect: "{{ __gpu_settings.options.gpu_collect }}"
  register: __gpu_outcome
  failed_when: false
  when: __gpu_launch.run is defined and __gpu_settings.settings.wait and not ansible_check_mode
