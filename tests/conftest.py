import gc
import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.helpers import ROOT
from tests.lab.lab import OTHER_CLUSTERS, Lab
from tests.user import User

pytest_plugins = ["tests.guards", "tests.download_site"]

TUNING = ROOT / "tests/tuning"
UNIT_TESTS = ROOT / "tests/unit"
# These two serve a cluster with many clients, and only cost time here. Every other user of the lab keeps them on.
FOR_FEW_CLIENTS = ("--watch-cache=false", "--enable-priority-and-fairness=false")
gc.set_threshold(200_000)  # as in the programs that the tests start

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kubevirt-bin", help="run the lab with the real virt-api and virt-controller of this folder")


def pytest_collection_modifyitems(items):
    """Start with the longest files, from any folder, and end with the unit tests.

    The other tests spend much of their time waiting. The unit tests keep the cores busy while the last of those end.
    """
    items.sort(key=lambda item: (item.path.is_relative_to(UNIT_TESTS), -item.path.stat().st_size, item.path))


def pytest_runtest_setup(item):
    real = item.config.getoption("--kubevirt-bin")
    if real and (mark := item.get_closest_marker("stand_in_only")):
        pytest.skip(mark.args[0])
    if not real and item.get_closest_marker("real_kubevirt_only"):
        pytest.skip("make test-kubevirt runs this")


@pytest.fixture(scope="session", autouse=True)
def _no_other_cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(OTHER_CLUSTERS)]:
            patch.delenv(name)
        patch.setenv("KUBECONFIG", os.devnull)
        patch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("tmp")))  # API discovery is cached there
        yield


@pytest.fixture(scope="session", autouse=True)
def _tuned_runtimes(pytestconfig, tmp_path_factory):
    """Save CPU time in the programs that tests start. It is not in the lab, because make bench measures with that."""
    own = tmp_path_factory.getbasetemp()
    cache = (own.parent if hasattr(pytestconfig, "workerinput") else own) / "tuning"  # the workers share it
    cache.mkdir(exist_ok=True)
    # Dozens of processes share the cores. Under this policy, which they inherit, one that wakes interrupts no other.
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(TUNING))
        patch.setenv("TUNING_CACHE", str(cache))
        patch.setenv("ANSIBLE_CONFIG", str(TUNING / "ansible.cfg"))
        patch.setenv("GOGC", "300")
        patch.setenv("GOMAXPROCS", "1")  # the other workers have the other cores
        yield


@pytest.fixture(scope="session")
def shared_lab(pytestconfig):
    real_kubevirt = pytestconfig.getoption("--kubevirt-bin")
    with Lab(kubevirt_programs=real_kubevirt, server_flags=() if real_kubevirt else FOR_FEW_CLIENTS) as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    shared_lab.play()
    yield shared_lab
    shared_lab.pause()


@pytest.fixture
def user(lab, tmp_path):
    return User(lab, tmp_path)
