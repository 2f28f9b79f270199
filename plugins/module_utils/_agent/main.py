"""The agent: find the GPUs, load them, watch them, and keep saying what happened."""

from __future__ import annotations

import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable

from . import discovery, gpu_burn, load, logs, machine
from .config import Config
from .reporter import Reporter
from .summary import ABORTED, FINISHED, LOAD, SETUP
from .telemetry import Sampler

# Summaries go out with every sample while someone is likely to be watching, then less often.
ATTENTIVE_SECONDS = 300
RELAXED_INTERVAL = 15
SLOWEST_REPEAT = 60


def main() -> None:
    config = Config.load(sys.argv[1])
    # Unwinding stops the load tool, which lives in a session of its own.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    reporter = Reporter(config)
    if not reporter.summary.final:
        Agent(config, reporter).run()
    _linger(config, reporter)
    machine.power_off(config)


class Agent:
    def __init__(self, config: Config, reporter: Reporter) -> None:
        self._config = config
        self._reporter = reporter
        self._done = threading.Event()
        self._threads: list[threading.Thread] = []

    def run(self) -> None:
        finished = False
        try:
            finished = self._work()
        except Exception:
            self._report_crash()
        finally:
            self._done.set()
            self._reporter.news.set()
            for thread in self._threads:
                thread.join(10)  # long enough to drain the logs; nvidia-smi may be stuck for good
        if finished:
            self._reporter.enter(FINISHED, "finished")
        else:
            self._reporter.enter(ABORTED, "gave up")

    def _work(self) -> bool:
        config, reporter = self._config, self._reporter
        if "first_load" in reporter.summary.milestones or reporter.summary.stage == LOAD:
            seconds = reporter.summary.load_seconds
            reporter.fault("restarted", [f"the agent started again after {seconds:.0f} s of load"])
        reporter.enter(SETUP, "looking for GPUs")

        kernel_log = logs.KernelLog(config, reporter)
        self._background(self._heartbeat)
        self._background(lambda: kernel_log.run(self._done))
        if config.journal:
            self._background(lambda: logs.follow_journal(reporter, self._done))

        query = discovery.find_gpus(config, reporter, kernel_log)
        program = gpu_burn.find()
        if query and not program:
            reporter.fault("tool-absent", ["neither gpu-burn nor gpu_burn is on the agent's PATH"])
        if not query or not program:
            return False

        sampler = Sampler(reporter, query)
        self._background(lambda: sampler.run(config.sample_interval, self._done))
        finished = load.run_cycles(config, reporter, sampler, program)
        sampler.sample()  # errors of the last seconds count too
        return finished

    def _heartbeat(self) -> None:
        while not self._done.is_set():
            attentive = self._reporter.summary.load_seconds < ATTENTIVE_SECONDS
            self._reporter.news.wait(self._config.sample_interval if attentive else RELAXED_INTERVAL)
            self._reporter.news.clear()
            self._reporter.publish()

    def _background(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception:  # a watcher that died in silence could turn a fault into a pass
                self._report_crash()

        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def _report_crash(self) -> None:
        self._reporter.fault("agent-error", traceback.format_exc().splitlines()[-6:])


def _linger(config: Config, reporter: Reporter) -> None:
    """Repeat the final summary, often at first, so that lost and rotated lines cannot hide it."""
    deadline = time.monotonic() + (math.inf if config.linger is None else config.linger)
    pause = 0.25
    while True:
        reporter.publish()
        left = deadline - time.monotonic()
        if left <= 0:
            return
        time.sleep(min(pause, left))
        pause = min(pause * 2, SLOWEST_REPEAT)
