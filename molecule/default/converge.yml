---
- name: Start an endless run, or collect it again
  ansible.builtin.import_playbook: ../../playbooks/gpu_stress.yml
