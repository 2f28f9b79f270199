---
- name: Prove that the cluster's GPUs hold up under load in a VM
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run the gpu_compute role
      ansible.builtin.import_role:
        name: gpuproof.core.gpu_compute
        rolespec_validate: false  # the role checks its variables itself, after withdrawing the last result
