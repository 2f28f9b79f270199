"""Start processes that cannot outlive the lab, even if it is killed."""

import contextlib
import ctypes
import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl
# The signal comes when the parent *thread* ends, so one long-lived thread starts them all.
_starter = ThreadPoolExecutor(1)


def start(argv, log, **options):
    def spawn():
        with open(log, "ab") as output:
            return subprocess.Popen(
                [str(word) for word in argv],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
                **options,
            )

    return _starter.submit(spawn).result()


def stop(process):
    if process.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def children(pid):
    found = []
    with contextlib.suppress(OSError):  # it has just ended
        for task in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                found += map(int, (task / "children").read_text().split())
    return found


def descendants(pid):
    return [found for child in children(pid) for found in (child, *descendants(child))]


def signal_family(process, number):
    """Signal a process and all that it has started, as if they shared a machine or a cgroup."""
    if process.poll() is None:
        os.kill(process.pid, signal.SIGSTOP)  # so that it starts no more
        for pid in (*descendants(process.pid), process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)


def stop_family(process):
    signal_family(process, signal.SIGKILL)
    process.wait()


def adopt_orphans():
    """Make this process, and not init, the parent of descendants whose own parent has ended."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def is_alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def eventually(probe, seconds=30, what="the condition"):
    """Return the first true value of probe()."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{what} did not come about in {seconds} s")
        time.sleep(0.05)
    return value
