---
- name: Prove that the GPUs hold up under load
  hosts: >-
    {{ (gpu_hosts | default('', true) or ('all' if groups.all else 'localhost'))
       if gpu_mode | default('') == 'host' else 'localhost' }}
  gather_facts: false
  tasks:
    - name: Run the gpu_compute role
      ansible.builtin.import_role:
        name: gpuproof.core.gpu_compute
        rolespec_validate: false  # the role checks its variables itself, after withdrawing the last result
