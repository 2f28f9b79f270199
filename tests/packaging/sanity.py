"""Run ansible-test sanity, which refuses a clone's links, on the built collection. Arguments go to ansible-test."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import ansible_collections.kubernetes.core
from ansible.release import __version__

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent


def build(folder):
    command = [BIN / "ansible-galaxy", "collection", "build", "--output-path", folder, ROOT]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True)
    return next(folder.glob("gpuproof-core-*.tar.gz"))


def unpack(tarball, folder):
    """Lay the collection out as ansible-test wants it: beside its dependency, and with the tests' settings."""
    collection = folder / "ansible_collections/gpuproof/core"
    with tarfile.open(tarball) as archive:
        archive.extractall(collection, filter="data")
    shutil.copytree(next(iter(ansible_collections.kubernetes.core.__path__)), collection.parents[1] / "kubernetes/core")
    (collection / "tests/sanity").mkdir(parents=True)
    shutil.copy(ROOT / "tests/config.yml", collection / "tests")
    release = ".".join(__version__.split(".")[:2])
    shutil.copy(ROOT / "tests/sanity/ignore.txt", collection / f"tests/sanity/ignore-{release}.txt")
    return collection


def command(*arguments):
    return [str(BIN / "ansible-test"), "sanity", "--python", "{}.{}".format(*sys.version_info), *arguments]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(subprocess.call(command(*sys.argv[1:]), cwd=unpack(build(Path(temporary)), Path(temporary))))
