"""A pytest plugin with two rules for every test: a crash of a stand-in fails it at once, and it leaves no process."""

import contextlib
import os
import signal
import threading
from pathlib import Path

import pytest

from tests.lab import processes

_GRACE_SECONDS = 5


def pytest_configure():
    processes.adopt_orphans()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    lab = item.funcargs.get("shared_lab")
    if not lab:
        return (yield)

    def fail_after_a_crash(*_):
        if lab.crash:
            # pytest's failure is no Exception, so the product cannot take it for an error of its own.
            pytest.fail(f"A stand-in of the lab crashed:\n{lab.crash}", pytrace=False)

    # A signal interrupts the test wherever it is waiting.
    signal.signal(signal.SIGUSR1, fail_after_a_crash)
    lab.on_crash = lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
    try:
        outcome = yield
        fail_after_a_crash()
        return outcome
    finally:
        signal.signal(signal.SIGUSR1, lambda *_: None)
        lab.crash = None


@pytest.fixture(autouse=True)
def _no_process_left(request):
    """Fixtures with a wider scope are set up before this one, so their families of processes do not count."""
    before = set(processes.children(os.getpid()))
    lab = request.getfixturevalue("shared_lab") if "shared_lab" in request.fixturenames else None
    yield
    if lab:  # a test may restart these
        before |= {process.pid for process in lab.plane.processes.values()}

    def left():
        new = set(processes.children(os.getpid())) - before
        return [pid for child in new for pid in (child, *processes.descendants(child)) if processes.is_alive(pid)]

    with contextlib.suppress(TimeoutError):
        processes.eventually(lambda: not left(), _GRACE_SECONDS)
    commands = []
    for pid in left():
        with contextlib.suppress(OSError):
            commands.append(Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " "))
            os.kill(pid, signal.SIGKILL)
    for pid in set(processes.children(os.getpid())) - before:
        with contextlib.suppress(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)  # an adopted orphan stays a zombie until it is waited for
    if commands:
        pytest.fail("The test left processes behind:\n" + "\n".join(commands), pytrace=False)
