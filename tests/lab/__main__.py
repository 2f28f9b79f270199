"""Keep a lab up, or run one command against it."""

import argparse
import contextlib
import os
import signal
import subprocess
import sys

from . import scenario
from .lab import Lab


def give_up(lab):
    print(f"A stand-in of the lab crashed:\n{lab.crash}", file=sys.stderr, flush=True)
    lab.crash = None
    os.kill(os.getpid(), signal.SIGTERM)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.lab", description=__doc__)
    parser.add_argument("--scenario", default="base", choices=scenario.names())
    parser.add_argument("--kubevirt-bin", help="a folder with the real virt-api and virt-controller")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="run this against the lab, then stop it")
    arguments = parser.parse_args()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    with contextlib.suppress(KeyboardInterrupt), Lab(kubevirt_programs=arguments.kubevirt_bin) as lab:
        lab.on_crash = lambda: give_up(lab)
        lab.play(arguments.scenario)
        simulated = "GPUs and nodes" if lab.kubevirt.is_real else "GPUs and KubeVirt"
        print(f"The lab is up, with the scenario {arguments.scenario}. Its {simulated} are simulated.", flush=True)
        if arguments.command:
            return subprocess.call(arguments.command, env=lab.environment())
        print("In another terminal, with no K8S_AUTH_* variable set:\n")
        print(f"  export KUBECONFIG={lab.plane.kubeconfig()}")
        print(f"  export PATH={lab.plane.bin}:$PATH  # for kubectl")
        print("  .venv/bin/ansible-playbook playbooks/gpu_preflight.yml\n\nCtrl-C stops it.", flush=True)
        signal.pause()
    return 130 if arguments.command else 0


sys.exit(main())
