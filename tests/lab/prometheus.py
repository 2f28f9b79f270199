"""A real Prometheus on loopback, and promtool."""

import functools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import requests
from filelock import FileLock

from . import binaries, processes

PACKAGE = "prometheus=2.34"


def get(port, path, **query):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(f"http://127.0.0.1:{port}{path}", params=query, timeout=60)


class Prometheus:
    def __init__(self, folder, target_ports, rule_groups):
        self._folder = folder
        (self._port,) = processes.free_ports(1)
        targets = [{"targets": [f"127.0.0.1:{port}" for port in target_ports]}]
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["rules.json"],
            "scrape_configs": [{"job_name": "gpuproof", "static_configs": targets}],
        }
        (folder / "config.json").write_text(json.dumps(config))
        (folder / "rules.json").write_text(json.dumps({"groups": rule_groups}))

    def __enter__(self):
        command = [
            binaries.bin_folder(PACKAGE) / "prometheus",
            f"--config.file={self._folder}/config.json",
            f"--storage.tsdb.path={self._folder}/data",
            f"--web.listen-address=127.0.0.1:{self._port}",
        ]
        self._process = processes.start(command, self._folder / "prometheus.log", env={})
        processes.eventually(self._is_ready, 60, "a ready Prometheus")
        return self

    def __exit__(self, *_):
        processes.stop(self._process)

    def ask(self, path, **query):
        answer = get(self._port, f"/api/v1/{path}", **query).json()
        assert answer["status"] == "success", (query, answer)
        return answer["data"]

    def query(self, expression):
        """Each series as its labels and its value."""
        return [(item["metric"], float(item["value"][1])) for item in self.ask("query", query=expression)["result"]]

    def _is_ready(self):
        assert self._process.poll() is None, (self._folder / "prometheus.log").read_text()
        try:
            return get(self._port, "/-/ready").ok
        except requests.ConnectionError:
            return False


def promtool(*words, text=""):
    command = [_promtool(), *map(str, words)]
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)


@functools.cache
def _promtool():
    """conda-forge's Prometheus lacks it. Debian's is only unpacked: installing it would start a server."""
    if installed := shutil.which("promtool"):
        return installed
    program = binaries.CACHE / "promtool"
    binaries.CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(binaries.CACHE / "promtool.lock"):
        if not program.exists():
            if not shutil.which("apt-get"):
                pytest.skip("takes promtool on the PATH, or Debian's packages")
            with tempfile.TemporaryDirectory(dir=binaries.CACHE) as folder:
                _unpack_promtool(Path(folder)).rename(program)
    return program


def _unpack_promtool(folder):
    (folder / "lists/partial").mkdir(parents=True)
    # With lists of its own, apt needs no root.
    apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}"]
    subprocess.run([*apt, "update"], check=True)
    if subprocess.run([*apt, "download", "promtool"], cwd=folder).returncode:  # before Debian 13, one package has both
        subprocess.run([*apt, "download", "prometheus"], cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "--extract", *folder.glob("*.deb"), folder / "files"], check=True)
    return folder / "files/usr/bin/promtool"
