---
# A Helm task runs when a stage has returned its options, and the next stage turns its failure into a finding.
# Helm's results hold the release's values, and a repository's URL may hold a password: hence no_log.
- name: Go through the stages
  module_defaults:
    gpuproof.core.gpu_setup: "{{ __gpu_setup_settings.options.gpu_setup | default({}) }}"
  block:
    - name: Find out who manages the GPU Operator
      gpuproof.core.gpu_setup:
        stage: inspect
      register: __gpu_setup_inspect
      failed_when: false
      when: __gpu_setup_settings.options is defined

    - name: Read the release
      kubernetes.core.helm_info:
        release_name: "{{ __gpu_setup_settings.settings.operator_release }}"
        release_namespace: "{{ __gpu_setup_settings.settings.operator_namespace }}"
      module_defaults:
        kubernetes.core.helm_info: "{{ __gpu_setup_inspect.info | default({}) }}"
      environment: &helm_environment "{{ __gpu_setup_inspect.environment | default({}) }}"
      register: __gpu_setup_info
      no_log: true
      failed_when: false
      when: __gpu_setup_inspect.info is defined

    - name: Choose the chart's version and values
      gpuproof.core.gpu_setup:
        stage: choose
        earlier:
          inspect: "{{ __gpu_setup_inspect }}"
          info: "{{ __gpu_setup_info }}"
      register: __gpu_setup_choose
      no_log: true
      failed_when: false
      when: __gpu_setup_info is not skipped

    - name: Fetch the chart
      kubernetes.core.helm_pull:
        chart_ref: "{{ __gpu_setup_choose.pull.chart_ref }}"
        destination: "{{ __gpu_setup_choose.pull.destination }}"
      module_defaults:
        kubernetes.core.helm_pull: "{{ __gpu_setup_choose.pull | default({}) }}"
      environment: *helm_environment
      register: __gpu_setup_pull
      check_mode: false  # it writes to a temporary folder only
      changed_when: false
      no_log: true
      failed_when: false
      when: __gpu_setup_choose.pull is defined

    - name: Take the chart
      gpuproof.core.gpu_setup:
        stage: unpack
        earlier:
          inspect: "{{ __gpu_setup_inspect }}"
          info: "{{ __gpu_setup_info }}"
          pull: "{{ __gpu_setup_pull }}"
      register: __gpu_setup_unpack
      failed_when: false
      when: __gpu_setup_choose.local is defined or __gpu_setup_pull is not skipped

    - name: Render the chart
      kubernetes.core.helm_template:
        chart_ref: "{{ __gpu_setup_unpack.template.chart_ref }}"
      module_defaults:
        kubernetes.core.helm_template: "{{ __gpu_setup_unpack.template | default({}) }}"
      environment: *helm_environment
      register: __gpu_setup_template
      check_mode: false  # it does not talk to the cluster
      changed_when: false
      no_log: true
      failed_when: false
      when: __gpu_setup_unpack.template is defined

    - name: Check that no harm is done, and label the nodes
      gpuproof.core.gpu_setup:
        stage: prepare
        earlier:
          inspect: "{{ __gpu_setup_inspect }}"
          info: "{{ __gpu_setup_info }}"
          choose: "{{ __gpu_setup_choose }}"
          template: "{{ __gpu_setup_template }}"
      register: __gpu_setup_prepare
      failed_when: false
      when: >-
        __gpu_setup_template is not skipped
        or [__gpu_setup_inspect, __gpu_setup_choose] | selectattr('without_chart', 'defined') | length > 0

    - name: Install or upgrade the GPU Operator
      kubernetes.core.helm:
        release_name: "{{ __gpu_setup_settings.settings.operator_release }}"
        release_namespace: "{{ __gpu_setup_settings.settings.operator_namespace }}"
      module_defaults:
        kubernetes.core.helm: "{{ __gpu_setup_prepare.install | default({}) }}"
      environment: *helm_environment
      register: __gpu_setup_install
      diff: false
      no_log: true
      failed_when: false
      when: __gpu_setup_prepare.install is defined and not ansible_check_mode

    - name: Wait for the nodes' GPUs, and permit them
      gpuproof.core.gpu_setup:
        stage: settle
        earlier:
          inspect: "{{ __gpu_setup_inspect }}"
          info: "{{ __gpu_setup_info }}"
          template: "{{ __gpu_setup_template }}"
          install: "{{ __gpu_setup_install }}"
      register: __gpu_setup_settle
      failed_when: false
      when: __gpu_setup_prepare.ready is defined
