---
# No step fails the play: each returns findings, so that the report can print them as plain lines
# and write the result first. Options go in as module defaults, because their names vary with the settings.
- name: Work from the controller
  delegate_to: localhost
  connection: local
  become: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    __gpu_valid: "{{ __gpu_settings.options is defined }}"
    __gpu_checked: "{{ __gpu_waited if __gpu_waited is not skipped else __gpu_preflight }}"
  block:
    - name: Check the settings
      gpuproof.core.gpu_settings:
        kind: "{{ __gpu_kind }}"
      register: __gpu_settings
      no_log: true  # a proxy's password, for one; the report prints what is wrong
      failed_when: false

    - name: Check the cluster
      gpuproof.core.gpu_preflight:
        capacity_timeout: 0
      module_defaults: &preflight_options
        gpuproof.core.gpu_preflight: "{{ __gpu_settings.options.gpu_preflight | default({}) }}"
      register: __gpu_preflight
      failed_when: false
      when: __gpu_valid and 'preflight' in __gpu_steps

    - name: Wait for a busy GPU to become free
      gpuproof.core.gpu_preflight:
      module_defaults: *preflight_options
      register: __gpu_waited
      failed_when: false
      when: __gpu_preflight.busy | default(false) and __gpu_settings.settings.capacity_timeout > 0

    - name: Launch the VM
      gpuproof.core.kubevirt_gpu_vm:
        device_name: "{{ __gpu_checked.device_name }}"
      module_defaults:
        gpuproof.core.kubevirt_gpu_vm: "{{ __gpu_settings.options.kubevirt_gpu_vm | default({}) }}"
      register: __gpu_launch
      failed_when: false
      when: "'launch' in __gpu_steps and __gpu_checked.verdict | default('') == 'pass'"

    - name: Follow the run
      gpuproof.core.gpu_collect:
        finish: "{{ 'launch' in __gpu_steps }}"
      module_defaults:
        gpuproof.core.gpu_collect: "{{ __gpu_settings.options.gpu_collect | default({}) }}"
      register: __gpu_collect
      failed_when: false
      when:
        - __gpu_valid and 'collect' in __gpu_steps and not ansible_check_mode
        - "'launch' not in __gpu_steps or (__gpu_launch.run is defined and __gpu_settings.settings.wait)"

    - name: Save the evidence and remove the runs
      gpuproof.core.gpu_cleanup:
      module_defaults:
        gpuproof.core.gpu_cleanup: "{{ __gpu_settings.options.gpu_cleanup | default({}) }}"
      register: __gpu_cleanup
      failed_when: false
      when: __gpu_valid and 'cleanup' in __gpu_steps

    - name: Judge the log files
      gpuproof.core.gpu_analyze:
      module_defaults:
        gpuproof.core.gpu_analyze: "{{ __gpu_settings.options.gpu_analyze | default({}) }}"
      register: __gpu_analyze
      failed_when: false
      when: __gpu_valid and 'analyze' in __gpu_steps

    - name: Write the golden image's build context
      gpuproof.core.gpu_golden_image:
      module_defaults:
        gpuproof.core.gpu_golden_image: "{{ __gpu_settings.options.gpu_golden_image | default({}) }}"
      register: __gpu_image
      failed_when: false
      when: __gpu_valid and 'image' in __gpu_steps

    - name: Report
      gpuproof.core.gpu_report:
        kind: "{{ __gpu_kind }}"
        steps:
          settings: "{{ __gpu_settings | combine({'options': none}) }}"
          preflight: "{{ __gpu_checked }}"
          launch: "{{ __gpu_launch }}"
          collect: "{{ __gpu_collect }}"
          cleanup: "{{ __gpu_cleanup }}"
          analyze: "{{ __gpu_analyze }}"
          image: "{{ __gpu_image }}"
      register: __gpu_report

    - name: Fail unless all is well
      ansible.builtin.fail:
        msg: "{{ __gpu_report.failure }}"
      when: __gpu_report.failure | length > 0
