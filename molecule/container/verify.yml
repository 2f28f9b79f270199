---
- name: Collect the run
  ansible.builtin.import_playbook: ../../playbooks/gpu_collect.yml

- name: Verify the facts and the pod
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read the pod
      kubernetes.core.k8s_info:
        kind: Pod
        name: "{{ gpu_name }}"
        namespace: "{{ gpu_namespace }}"
      register: found

    - name: Check that the built-in burner passed, with all its figures, on the GPU that the pod has
      ansible.builtin.assert:
        quiet: true
        that:
          - gpu_compute_result.verdict == 'pass'
          - gpu_compute_result.run.state == 'running'
          - gpu_compute_result.run.tool == 'builtin'
          - gpu.batches >= 3
          - gpu.throughput.mean > 0 and gpu.memory_bandwidth.mean > 0 and gpu.pcie_to_gpu.mean > 0
          - pod.spec.containers[0].resources.limits[gpu_compute_result.run.device_name] == '1'
          - pod.spec.ephemeralContainers[0].env[0].value == gpu.uuid
      vars:
        gpu: "{{ gpu_compute_result.gpus[0] }}"
        pod: "{{ found.resources[0] }}"
