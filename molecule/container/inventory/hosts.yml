---
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
  vars:
    gpu_mode: container
    gpu_runtime_class: nvidia
    gpu_ephemeral_check: true
    gpu_name: molecule-pod
    gpu_namespace: gpuproof
    gpu_observe: 4
    gpu_sample_interval: 1
    gpu_results_dir: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/results"
