---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: The first release.
    release_date: '2026-12-25'
  0.2.0:
    changes:
      breaking_changes:
        - A GPU fails if it loses much of its own speed, pauses often, is often in
          a slowdown, runs far under its maximum clock or its model's speed, or reports
          lasting damage.
        - A GPU fails if one of its NVLinks is down or counts errors. With ``builtin``,
          so does one whose copies to other GPUs are wrong or slow, or whose results
          differ from those of like cards.
        - A fatal SXid or a GPU's uncorrected PCIe error in the kernel log fails a
          run.
        - An Xid 154 that asks for a reset fails a run, and its ``xid`` label in the
          metrics is ``154 reset``.
        - A fleet fails if ``gpu_node_selector`` matches a node that is down.
        - A misspelt setting, or a fleet's setting for a single run, is refused when
          it is given with ``-e``. A threshold that is given as a variable, such as
          ``gpu_max_temperature``, is honoured.
        - A run fails if it lands on another node than the one asked for, or if its
          disk has another driver than the one asked for.
        - A run is ``inconclusive`` if nvidia-smi did not answer under load, if a
          GPU began very late or completed too few batches, or if a card is split
          by MIG and slices were not asked for. Raise ``gpu_duration`` for short runs
          in double precision, and set ``gpu_allow_mig`` for slices.
        - An error in the kernel log or in saved logs that the catalogue does not
          know prevents a pass.
        - In a play with several hosts, a host no longer gets the pass of another's
          run, and ``--tags`` no longer leaves an earlier pass behind.
        - '``gpu_image`` and ``gpu_disk_registry`` are refused if they hold a login.
          Use ``gpu_image_pull_secret`` or ``gpu_disk_secret``.'
        - gpu_analyze - saved logs fail if gpu-burn's own lines show a GPU that is
          too hot, stalls often or is far too slow, or if the log of any one machine
          shows a crash or wrong results.
      bugfixes:
        - A run no longer passes when an error has the same words as a warning, such
          as a kernel message that came in one boot's set-up and under the next boot's
          load.
        - Ctrl-C at the moment of a progress line no longer leaves ``ansible-playbook``
          hanging.
        - Preflight no longer takes a device plugin that is newer than the node's driver
          for a driver that could not be installed.
        - A pod or a host gets the fix that belongs to the message that was logged,
          in place of a general one.
        - A VM loads ``nvidia-uvm`` without HMM, with which CUDA does not start on
          some kernels.
        - A card that is a little behind its siblings or its fleet, because of a lower
          clock at the same power cap, only warns.
        - A disk that cannot boot by EFI is named at once.
        - A disk that has its driver needs no package archive for ``gpu_tool_url``,
          unless the tool lacks a library.
        - A drain, an eviction, a preemption or a pause is ``inconclusive``, and no
          longer blamed on the guest or the GPU.
        - A driver that does not exist for the card or the guest, such as 580 on Debian
          13, is refused before the launch. The manual's golden-image command named
          that one.
        - A fleet's own folder no longer has an empty ``nvidia-smi.csv`` and ``journal.log``.
        - A good card beside a faulty one is no longer ``inconclusive`` in a fleet.
        - A healthy vGPU with busy neighbours no longer fails, and a step of the guest's
          clock no longer fails a GPU.
        - A namespace or another name that is one of our own words, such as ``guest``,
          is no longer rewritten in a fix.
        - A node that ``gpu_node_selector`` matches is in a fleet's result, also if
          it has no GPU. If it is down, it fails.
        - A run's pin to its node holds on Harvester.
        - A set-up script's request for a reboot no longer takes the one that a new
          kernel needs, and a daemon that it starts no longer holds the set-up.
        - A timed run whose guest has hung is removed once its evidence is saved,
          unless ``gpu_keep`` is set.
        - A vGPU that no longer exists on its node gives ``vgpu-config-failed``, and not
          ``device-gone``, which blamed the hardware.
        - An SXM card that is passed through without its NVSwitches no longer fails.
          Its NVLink is turned off, and the warning ``nvlink-off`` says that it was
          not tested.
        - An import through a CSI populator is followed, so a slow one is not deleted
          and a failed one is named.
        - An interrupted playbook's result has the faults that had shown, a fleet's
          id, and commands that fit the run.
        - In a read-only results folder, an earlier result is overwritten in place,
          or named as an earlier run's.
        - Of two playbooks that follow one run in the same results folder, the slower
          one no longer gets ``vm-stopped``.
        - Of two playbooks that start one name at once, the slower one no longer gets
          ``request-refused``.
        - Preflight and the set-up no longer fail on a pod of the GPU Operator that
          has no container status yet.
        - Preflight names missing image volumes, and counts quotas and LimitRanges
          as KubeVirt and CDI use them.
        - Preflight refuses a ``gpu_baseline`` that the launch would refuse.
        - Progress arrives through a pipe without ``PYTHONUNBUFFERED``, and no longer
          shows old readings as the present ones.
        - The AWX workflow for acceptance can run several times at once.
        - The fix for a cordoned node no longer uncordons it.
        - The top-level result, its reports and the statistic show the worst of a
          play's results, and not the last.
        - Xids for which NVIDIA asks no action, such as 93, 106 and 137, only warn.
        - '``gpu_driver_module`` now reaches the installer of a ``.run`` file.'
        - '``gpu_setup.yml`` no longer stops on a log line that healthy passthrough
          nodes print.'
        - gpu_analyze - a CSV keeps its verdict when a spreadsheet has respelt its
          dates or sorted its rows, and two machines' rows in one CSV are no longer
          taken for one GPU's.
        - gpu_analyze - a run's folder is never judged better than the run was.
        - gpu_analyze - an empty ``.err`` file, an empty ``previous.log`` or a hidden
          folder no longer prevents a pass. A file that cannot be read and may be
          about a GPU does, and so does a load that crashed as it began.
        - gpu_analyze - read logs with the prefixes of pdsh and ``srun -l``, with
          times in brackets, and in Docker's JSON.
        - gpu_analyze - the kernel's warning about RMRRs at boot no longer fails a
          healthy machine.
        - gpu_analyze - uncorrected ECC errors in a lone sample are ``inconclusive``,
          since they may have come under the load.
        - gpu_golden_image.yml - a container disk follows ``gpu_precision``, and so gets
          cuBLAS where the built-in burner would use it.
        - gpu_golden_image.yml - a container disk is no longer built from Debian when
          ``gpu_disk_url``, ``gpu_disk_pvc``, ``gpu_disk_datasource`` or ``-e gpu_image``
          names another source. These are refused.
        - gpu_setup - a first install adds no second Node Feature Discovery.
        - gpu_setup - from HyperConverged 1.19, use its field for vGPUs in place of
          the deprecated feature gate.
      minor_changes:
        - A module that refuses a setting names its own option, and not the role's
          ``gpu_`` variable.
        - A VM that cannot get gpu-burn runs the built-in burner, unless ``gpu_tool``
          is set. Set ``gpu_tool=gpu-burn`` to have such a run fail, as it used to.
        - A failed module's message says how to write a setting as one of its options.
          The cluster's modules no longer offer ``mode=host``, which they always refused.
        - A fleet takes ``gpu_expected_gpus`` and ``gpu_expected_model``, and warns
          of a node with fewer cards than its like.
        - A fleet takes ``gpu_wait=false``, a collection takes ``gpu_if_unfinished``,
          and ``gpu_duration`` takes ``24h``.
        - A hardware fault leaves ``for-the-vendor.zip`` in the run's folder.
        - A host that does not answer shows as an outage in the progress lines, and
          ``guest-went-silent`` lists the proof that a host's run lacks.
        - A new run's folder ends with the name of its node. ``run.folder`` in the
          result has its path, as before.
        - A pass has the claim ``linked``. With every tool, the agent watches the
          state and the error counters of each NVLink, and reads the paths between
          the GPUs.
        - A run that names its node with ``gpu_node`` tolerates the taint ``gpuproof.io/quarantined``.
        - A slowdown that is too short to fail a GPU can give ``thermal-slowdown``
          or ``power-brake`` as a warning.
        - Add ``gpu_guest_post_driver_script``, and ``gpu_show_script_output`` to
          see why a script failed.
        - Add ``gpu_labels``, ``gpu_annotations``, ``gpu_priority_class`` and ``gpu_scheduler_name``,
          for VMs and pods.
        - Add ``gpu_load_shape``, with which the built-in burner follows a steady
          percentage, a square wave or a ramp. The verdict holds the load against
          the shape, and the metrics and the dashboard have the intended load.
        - Add ``gpu_load_vms``, for a load-only run whose VMs wait for busy GPUs and
          come back after a preemption, an eviction or a crash. It reports faults
          and interruptions, and never passes.
        - Add ``gpu_nvswitches``, which gives a VM its node's NVSwitches and Fabric
          Manager. Preflight, fleets, golden images and ``gpu_setup.yml`` take it
          too.
        - Add ``gpu_precision=all``, which takes turns through every precision that
          the card has, and reports each.
        - Add ``gpu_quarantine``, which marks nodes and taints faulty ones, ``gpu_retest``
          and ``gpu_tolerate_cordon``.
        - Add ``gpu_subscription_secret``, with which a RHEL guest is registered for
          as long as its set-up takes. Preflight warns of a RHEL disk that has no
          source of packages, and ``gpu_package_mirror`` can be one.
        - Add ``gpu_vm_tuned``, for dedicated CPUs, huge pages and the host's NUMA
          layout. A VM that falls short of its baseline is told which of them would
          help.
        - Add metrics and alerts for lost speed, pauses, frequent slowdowns and a
          low clock.
        - Add the playbook ``gpu_list.yml`` and the module ``gpu_list``.
        - Add the thresholds ``speed_drop_percent``, ``unsteady_percent`` and ``slowdown_percent``,
          and ``gpu_allow_mig``.
        - An earlier fleet can be a fleet's ``gpu_baseline``, and ``min_coverage_percent``
          excuses GPUs that are in use.
        - An error that the catalogue lacks is quoted as ``unrecognised-error``, and
          prevents a pass.
        - An imported disk is a file system by default, because containerd's defaults
          refuse CDI a block device. ``gpu_disk_volume_mode`` chooses otherwise.
        - An interrupted run or fleet prints the whole command that goes on with it.
        - Cards of one model compare digests of the same product, in a run and across
          a fleet. Add the findings ``results-outvoted`` and ``results-disagree``,
          and a metric and an alert for them.
        - Each GPU has ``percent_of_expected``, its speeds as a share of what is expected
          of its model.
        - Each GPU has its ``serial``, ``part_number``, ``vbios`` and ``host_addresses``,
          and the result has ``versions``.
        - Each key of ``gpu_thresholds`` is also a variable of the role, such as ``gpu_max_temperature``.
        - Each of the burner's kernels first passes a known-answer test. If one fails
          it outright while the others work, the run is ``inconclusive`` with ``burner-suspect``.
        - One catalogue of the messages of the kernel, QEMU, libvirt, KubeVirt, the
          container runtime, the GPU Operator and NVIDIA's software names causes in
          preflight, in a run and in saved logs. It has the whole Xid and SXid tables.
        - Passthrough VMs, pods and fleets get their GPUs through a ResourceClaim
          where NVIDIA's DRA driver offers them. Apply ``deploy/rbac.yaml`` again
          for the rights that this takes. Clusters with a device plugin do not need
          them.
        - Progress lines name their host in a play with several, and warnings about
          variables are printed before the launch.
        - Some faults get a more exact finding id, such as ``vgpu-start-failed`` for
          ``vm-start-failed``, and ``driver-unsuitable`` for ``driver-not-working``.
          ``gpu-init-failed`` is left out where another finding gives its cause.
        - The AWX objects and the CI templates offer fleets, with a nightly schedule.
        - The agent waits for an NVSwitch fabric, for up to ``gpu_fabric_wait``.
        - The alerts follow the verdict. ``GpuproofTooHot`` uses the card's own limit,
          ``GpuproofLoadStalled`` and ``GpuproofLowUtilization`` allow for a shared
          card, and more Xids raise only ``GpuproofXidNotice``.
        - The built-in burner has its own tensor kernels for ``half``, ``bf16`` and
          ``tf32``, which no longer need cuBLAS. Their ``compute_path`` is ``tensor-kernels``,
          so a baseline in ``half`` that was made without cuBLAS must be made again.
        - The default limits for a VM's start and boot, and the agent's limits for
          nvidia-smi, grow with the number of GPUs.
        - The default of ``max_temperature`` is the card's own limit, where the card
          gives one.
        - The defaults of ``gpu_driver_version`` and ``gpu_driver_module`` follow
          the card. The branch is 595 and no longer the newest. Volta, Pascal and
          Maxwell cards get 580 with the proprietary module, and Debian 12 as their
          stock image.
        - The playbooks print their progress and one summary, whose last line is the
          verdict. ``-v`` shows the tasks as before.
        - The report's banner names the faulty card, and a fleet's charts name the
          nodes.
        - The result has ``checks``, with a row for each GPU and each claim of a pass.
          The reports and JUnit show them.
        - The roles have defaults and an argument spec for every entry point, and
          work under ``roles:`` with no flag.
        - The verdict's line says whether a failure is the hardware's, the driver's
          or the set-up's.
        - With DRA, ``gpu_cards`` tests particular cards by UUID or PCI address, and
          a fleet proves each card by name.
        - With DRA, preflight checks the feature gates, the DeviceClass and the driver,
          and names who holds a busy card.
        - With ``gpu_tool=builtin`` and several GPUs, every ordered pair is copied
          between, checked and timed. The result and the reports have the matrix,
          and a baseline compares it.
        - '``deploy/rbac.yaml`` has three more rules. Apply it again, so that preflight
          can check clones and CSI storage.'
        - '``gpu_kubeconfig`` may be a mapping, and white space around a token is
          ignored.'
        - '``gpu_nodes`` limits where a single run may go.'
        - gpu_analyze - a finding names its machine where there are several, and has
          the card's serial number where the files show it.
        - gpu_analyze - give each machine its own verdict in ``nodes``, whether its
          logs are in a folder or interleaved.
        - gpu_analyze - read gzip, bzip2, xz, tar and zip as streams, and follow linked
          folders. A path may hold 50,000 files.
        - gpu_analyze - read nvidia-smi's table, ``-q -x`` and ``dmon``, ``dcgmi diag``,
          nccl-tests and gpu-fryer.
        - gpu_golden_image.yml - sealing also removes SSH host keys, logs, a subscription
          and the agent. Package sources that name a mirror's login or path are put
          back as they were.
        - gpu_golden_image.yml - with ``gpu_golden_datasource``, the image is prepared
          in the cluster from any disk source, and published as a DataSource that
          runs and fleets clone. ``gpu_golden_state=absent`` removes it. The new module
          ``gpu_prepare`` does the work, and ``deploy/rbac.yaml`` has the rights that
          it needs.
        - gpu_preflight - add the option ``nodes``, and return ``node`` and ``cluster``.
        - gpu_setup - a cluster whose GPUs come from DRA is left as it is, and goes
          on to preflight.
        - gpu_setup - accept Helm 4, with kubernetes.core 6.5 or later.
        - kubevirt_gpu_vm - add ``wait`` and ``wait_timeout``.
      release_summary: A pass is now a list of proven claims, so some runs that passed
        with 0.1.0 no longer do. Playbooks, variables and result fields of 0.1.0 keep
        working, and its results, runs and fleets can still be read and collected.
        Apply ``deploy/rbac.yaml`` again for DRA and for golden images in the cluster.
      security_fixes:
        - Refusals and unexpected errors no longer quote values, and modules no longer
          return or log their options, because either could hold a secret. Saved objects
          are kept without their environment, command lines and cloud-init data.
    fragments:
      - a-summary.yml
      - claims.yml
      - dra.yml
      - green-play.yml
      - links.yml
      - load.yml
      - nvswitches.yml
      - prepare-in-the-cluster.yml
      - racks.yml
      - real-kubevirt.yml
      - rhel-and-drivers.yml
      - saved-logs.yml
      - tensor-cores.yml
      - terminal.yml
    modules:
      - description: List the runs and the fleets of a namespace
        name: gpu_list
        namespace: ''
      - description: Prepare a golden image in the cluster, and publish it as a DataSource
        name: gpu_prepare
        namespace: ''
    release_date: '2026-12-29'
