---
# Each entry point names its kind of result, its file in steps/, and the results of that file's tasks.
# No step fails the play: each returns findings, so that the report can print them as plain lines
# and write the result first. Options go in as module defaults, because their names vary with the settings.
- name: Check, work and report
  vars:
    __gpu_valid: "{{ __gpu_settings.options is defined }}"
    __gpu_on_hosts: "{{ __gpu_settings.on_hosts | default(false) }}"
    __gpu_copies: "{{ __gpu_valid and __gpu_settings.settings.results_host is not none and not ansible_check_mode }}"
    __gpu_of_hosts:
      hosts: "{{ dict(ansible_play_batch | zip(ansible_play_batch | map('extract', hostvars, '__gpu_of_host'))) }}"
    __gpu_done: >-
      {{ {'settings': __gpu_settings | combine({'options': none})}
         | combine(__gpu_of_hosts if __gpu_on_hosts else __gpu_steps if __gpu_valid else {}) }}
  block:
    - name: Check the settings
      gpuproof.core.gpu_settings:
        kind: "{{ __gpu_kind }}"
        work: "{{ __gpu_work }}"
      register: __gpu_settings
      no_log: true  # a proxy's password, for one; the report prints what is wrong
      failed_when: false

    - name: Work on the hosts
      ansible.builtin.include_tasks: steps/hosts.yml
      when: __gpu_on_hosts

    - name: Work from the controller
      delegate_to: localhost
      connection: local
      become: false
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      when: __gpu_valid and not __gpu_on_hosts
      block:
        - name: Do the work
          ansible.builtin.include_tasks: "steps/{{ __gpu_work }}.yml"

    - name: Report, with a copy of the evidence if one is wanted
      ansible.builtin.include_tasks: "steps/{{ 'hand_over' if __gpu_copies else 'report' }}.yml"

    - name: Fail unless all is well
      ansible.builtin.fail:
        msg: "{{ __gpu_report.failure }}"
      when: __gpu_report.failure | length > 0
