---
# A job's files may vanish with it, so nothing leaves the cluster until gpu_results_host has the evidence.
- name: Copy the evidence, and only then remove the run  # noqa: run-once[task] (hosts share one verdict)
  run_once: "{{ __gpu_on_hosts }}"
  block:
    - name: Complete the run's folder
      gpuproof.core.gpu_report:
        kind: "{{ __gpu_kind }}"
        steps: "{{ __gpu_done }}"
        draft: true
      register: __gpu_draft

    - name: Copy it to the results host
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ __gpu_settings.settings.results_host_dir }}/"
        mode: "0644"
      loop: "{{ __gpu_draft.folders }}"
      delegate_to: "{{ __gpu_settings.settings.results_host }}"
      register: __gpu_copy
      ignore_errors: true
      ignore_unreachable: true

    - name: Remove the run
      gpuproof.core.gpu_cleanup:
      module_defaults:
        gpuproof.core.gpu_cleanup: "{{ __gpu_settings.options.gpu_cleanup | combine(__gpu_draft.removal or {}) }}"
      delegate_to: localhost
      connection: local
      become: false
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
      register: __gpu_removal
      failed_when: false
      when:
        - __gpu_draft.removal is not none
        - __gpu_copy.results | reject('succeeded') | length == 0
        - __gpu_copy.results | select('unreachable') | length == 0

- name: Report on that too
  ansible.builtin.import_tasks: report.yml
  vars:
    __gpu_more_steps:
      copy: "{{ __gpu_copy }}"
      removal: "{{ __gpu_removal }}"

- name: Bring the copy's verdict up to date
  ansible.builtin.copy:
    src: "{{ __gpu_report.folder }}/{{ item }}"
    dest: "{{ __gpu_settings.settings.results_host_dir }}/{{ __gpu_report.folder | basename }}/"
    mode: "0644"
  loop: [result.json, junit.xml, summary.md, report.html]
  delegate_to: "{{ __gpu_settings.settings.results_host }}"
  failed_when: false  # the first copy has all the evidence
  ignore_unreachable: true
  when: __gpu_removal is not skipped and __gpu_report.folder is truthy
