"""How a task's process ends when its playbook is interrupted or killed."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


def end_with_the_playbook() -> None:
    """Have this process end when its playbook is killed or its terminal closed. It has a session of its own."""
    playbook = os.getppid()

    def watch() -> None:
        while os.getppid() == playbook:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def deferring_ctrl_c() -> Iterator[None]:
    """Let the block finish before Ctrl-C takes effect.

    A task prints through a queue that it shares with the playbook. If it died while it held that queue's lock, the
    playbook would wait for the lock for ever.
    """
    received: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _frame: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Have a signal raise KeyboardInterrupt in the block, and end the process after it.

    Ansible's worker would die at once. This way it first stops a host's load, which the lease does only later.
    """
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = {number: signal.getsignal(number) for number in numbers}
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        if not received:
            received.append(number)
            raise KeyboardInterrupt

    try:
        for number in numbers:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in numbers:
            signal.signal(number, handlers[number])
        if received:
            os.kill(os.getpid(), received[0])
