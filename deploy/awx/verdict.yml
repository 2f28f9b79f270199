# AWX counts a workflow as successful once a failed job has a branch that handles it. This job fails it again.
# It also fails after a job that died or launched without waiting, and so proved nothing.
---
- name: Judge the artifact of an earlier job in the workflow
  hosts: localhost
  gather_facts: false
  vars:
    __gpu_result: "{{ {'kind': none, 'verdict': none, 'findings': []} | combine(gpu_compute_result | default({})) }}"
  tasks:
    - name: Fail unless a job under load left a result
      ansible.builtin.fail:
        msg: >-
          No job under load left a result, so nothing is proven. If one was cancelled or lost,
          "gpuproof collect" judges its run and "gpuproof cleanup" removes it.
      when: __gpu_result.kind not in ['stress', 'fleet']

    - name: Fail unless it is a pass
      ansible.builtin.fail:
        msg:
          verdict: "{{ __gpu_result.verdict }}"
          findings: "{{ __gpu_result.findings }}"
      when: __gpu_result.verdict != 'pass'
