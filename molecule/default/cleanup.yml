---
- name: Remove the run
  ansible.builtin.import_playbook: ../../playbooks/gpu_cleanup.yml

- name: Verify that the GPU is free
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check that no pod is left
      kubernetes.core.k8s_info:
        kind: Pod
        namespace: "{{ gpu_namespace }}"
        label_selectors: ["app.kubernetes.io/managed-by=gpuproof"]
      register: pods
      failed_when: pods.resources | length > 0
