---
- name: Prepare a golden image
  ansible.builtin.import_tasks: steps.yml
  vars:
    __gpu_kind: image
    __gpu_work: golden_image
    __gpu_steps:
      image: "{{ __gpu_outcome }}"
