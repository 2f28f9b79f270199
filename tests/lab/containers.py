"""A container without an engine: the pod's own command and Secret, in a folder with simulated tools."""

import base64
import subprocess

from . import processes
from .guest import build_root, search_path, start_agent_under, write_file
from .objects import at


def gpus_of(pod):
    limits = at(pod["spec"]["containers"][0], "resources.limits", {})
    return [name for name, count in limits.items() if "/" in name for _ in range(int(count))]


class ProcessContainer:
    def __init__(self, root, pod, secret, simulation):
        self.root, self.serial_port = root, root / "output"
        build_root(root, simulation, "the node's own")
        container = pod["spec"]["containers"][0]
        volume = next(volume["name"] for volume in pod["spec"]["volumes"] if "secret" in volume)
        folder = next(mount["mountPath"] for mount in container["volumeMounts"] if mount["name"] == volume)
        for name, content in secret["data"].items():
            write_file(root / folder.lstrip("/") / name, base64.b64decode(content))
        self._process = start_agent_under(root, container["command"], self.serial_port)

    def exit_code(self):
        status = self._process.poll()
        return 128 - status if status and status < 0 else status

    def run_beside(self, container, honours_variable):
        """Run an ephemeral container. It has the GPUs that its environment names, if the runtime heeds that."""
        named = next((e["value"] for e in container.get("env", []) if e["name"] == "NVIDIA_VISIBLE_DEVICES"), "")
        visible = named if honours_variable else ""
        environment = {"PATH": search_path(self.root), "NVIDIA_VISIBLE_DEVICES": visible}
        return subprocess.run(container["command"], env=environment, capture_output=True, text=True)

    def stop(self):
        processes.stop_family(self._process)

    @staticmethod
    def as_logged(line, _number):
        return line
