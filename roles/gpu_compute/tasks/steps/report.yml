---
- name: Report
  gpuproof.core.gpu_report:
    kind: "{{ __gpu_kind }}"
    steps: "{{ __gpu_done | combine(__gpu_more_steps | default({})) }}"
  register: __gpu_report
  run_once: "{{ __gpu_on_hosts }}"  # noqa: run-once[task] (hosts share one verdict)
