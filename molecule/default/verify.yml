---
- name: Collect the run
  ansible.builtin.import_playbook: ../../playbooks/gpu_collect.yml

- name: Verify the facts and the VM
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the VM
      kubevirt.core.kubevirt_vm_info:
        name: "{{ gpu_name }}"
        namespace: "{{ gpu_namespace }}"
      register: found

    - name: Check that it passed, with evidence, on the GPU that the VM has
      ansible.builtin.assert:
        quiet: true
        that:
          - gpu_compute_result.verdict == 'pass'
          - gpu_compute_result.run.state == 'running'
          - gpu_compute_result | community.general.json_query('gpus[?batches >= `3`].index') == [0]
          - gpu_compute_result.nvidia_smi_csv.splitlines() | length > 3
          - gpu_compute_result.journal | select('search', 'gpu-burn') | length > 0
          - found.resources | community.general.json_query(attached) == [gpu_compute_result.run.device_name]
      vars:
        attached: "[].spec.template.spec.domain.devices.gpus[].deviceName"
