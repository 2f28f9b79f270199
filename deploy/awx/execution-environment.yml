# An execution environment with gpuproof, its dependencies and Helm. From the root of a clone:
#   ansible-galaxy collection build
#   ansible-builder build --file deploy/awx/execution-environment.yml --tag IMAGE
---
version: 3

images:
  base_image:
    name: quay.io/centos/centos:stream9

dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.19.4
  ansible_runner:
    package_pip: ansible-runner
  galaxy:
    collections:
      - name: kubernetes.core
        version: ">=6.2.0,<7.0.0"
      - name: kubevirt.core  # for the inventory of kept VMs
  system:
    - openssh-clients  # for gpu_mode=host and gpu_results_host
    - gzip
    - tar
  exclude:
    system:
      - openshift-clients  # kubernetes.core asks for it on RHEL, where it takes an OpenShift subscription

additional_build_files:
  - src: ../../gpuproof-core-*.tar.gz
    dest: gpuproof

additional_build_steps:
  append_galaxy:
    - COPY _build/gpuproof /tmp/gpuproof
    - RUN ansible-galaxy collection install --offline -p /usr/share/ansible/collections /tmp/gpuproof/*.tar.gz
  append_final:
    # For gpu_setup.yml.
    - ARG HELM_URL=https://get.helm.sh
    - ARG HELM_VERSION=v3.19.0
    - >-
      RUN platform="linux-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')"
      && archive="helm-$HELM_VERSION-$platform.tar.gz"
      && cd "$(mktemp -d)"
      && curl -fsS --remote-name-all "$HELM_URL/$archive" "$HELM_URL/$archive.sha256sum"
      && sha256sum --check "$archive.sha256sum"
      && tar -xzf "$archive" -C /usr/local/bin --strip-components=1 --no-same-owner "$platform/helm"
      && rm "$archive"
