---
# As in gpu_compute, nothing fails the play before the report has printed the findings and written the result.
- name: Work from the controller
  delegate_to: localhost
  connection: local
  become: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    __gpu_setup_planned: "{{ ansible_check_mode and (__gpu_setup_prepare is changed or __gpu_setup_settle is changed) }}"
    __gpu_setup_done: "{{ __gpu_setup_settle.ready | default(false) and not __gpu_setup_planned }}"
  block:
    - name: Check the settings
      gpuproof.core.gpu_settings:
        kind: preflight
      register: __gpu_setup_settings
      no_log: true
      failed_when: false

    - name: Set the cluster up
      ansible.builtin.import_tasks: stages.yml

    - name: Report why there is no preflight
      gpuproof.core.gpu_report:
        kind: preflight
        steps:
          settings: "{{ __gpu_setup_settings | combine({'options': none}) }}"
          inspect: "{{ __gpu_setup_inspect }}"
          choose: "{{ __gpu_setup_choose | combine({'pull': none}) }}"
          unpack: "{{ __gpu_setup_unpack }}"
          prepare: "{{ __gpu_setup_prepare }}"
          settle: "{{ __gpu_setup_settle }}"
      register: __gpu_setup_report
      when: not __gpu_setup_done

    - name: Fail unless all is well
      ansible.builtin.fail:
        msg: "{{ __gpu_setup_report.failure }}"
      when: __gpu_setup_report.failure | default('') | length > 0

- name: End with preflight
  ansible.builtin.include_role:
    name: gpuproof.core.gpu_compute
    tasks_from: preflight
    rolespec_validate: false
  vars:
    gpu_device_name: "{{ __gpu_setup_settle.device_name }}"
    __gpu_earlier_findings: >-
      {{ [__gpu_setup_inspect, __gpu_setup_choose, __gpu_setup_prepare, __gpu_setup_settle]
         | map(attribute='findings', default=[]) | flatten(levels=1) }}
  when: __gpu_setup_report is skipped
