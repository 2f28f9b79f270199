"""The agent: find the GPUs, load them, watch them, and keep saying what happened."""

from __future__ import annotations

import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial

from .._protocol import agent_config
from .._protocol.agent_config import AgentConfig
from .._protocol.sanitize import without_secrets
from .._protocol.setup_errors import SetupError
from .._protocol.summary import ABORTED, FINISHED, REBOOTING, SETUP, AgentStage
from .._protocol.time_limits import RELAXED_INTERVAL
from .._tools.registry import TOOLS
from . import card_reports, discovery, lease, licensing, load, logs, machine, peer_copies
from .burner import libraries
from .fabric import Fabric
from .link_watcher import LinkWatcher
from .metrics import exporter
from .provision import bake, nvlink_option
from .provision.preparation import Preparation
from .provision.subscription import Subscription
from .reporter import Reporter
from .sampler import Sampler, interval_of

# Summaries go out with every sample while someone is likely to be watching, then less often.
ATTENTIVE_SECONDS = 300
HISTORY_INTERVAL = 120
SLOWEST_REPEAT = 60
# A set-up that takes the guest down this often will not get any further.
MOST_SETUP_STARTS = 4


def main() -> None:
    config = AgentConfig.load(sys.argv[1])
    # Unwinding stops the load tool, which lives in a session of its own.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    lease.hold(config)
    machine.look_for_the_driver_in_a_mount(config)
    reporter = Reporter(config)
    exporter.start(config, reporter)
    if not reporter.summary.final:
        Agent(config, reporter).run()
    if reporter.summary.final:
        _linger(config, reporter)
        machine.shut_down(config, "poweroff")


class Agent:
    def __init__(self, config: AgentConfig, reporter: Reporter) -> None:
        self._config = config
        self._reporter = reporter
        self._kernel_log = logs.KernelLog(config, reporter)
        reporter.driver_lines = self._kernel_log.driver_lines
        self._done = threading.Event()
        self._threads: list[threading.Thread] = []

    def run(self) -> None:
        stage: AgentStage = ABORTED
        try:
            stage = self._work()
        except SetupError as error:
            self._reporter.fault(error.kind, self._hidden(error.evidence), self._reporter.summary.activity)
        except OSError as error:  # a full disk, most often
            self._reporter.fault("setup-failed", self._hidden([str(error)]), self._reporter.summary.activity)
        except Exception:
            self._report_crash()
        finally:
            self._done.set()
            self._reporter.news.set()
            for thread in self._threads:
                thread.join(10)  # long enough to drain the logs; nvidia-smi may be stuck for good
        if stage != SETUP:
            self._reporter.enter(stage, "finished" if stage == FINISHED else "gave up")

    def _work(self) -> AgentStage:
        """Return the stage that the run is left in: a final one, or SETUP while the guest reboots."""
        config = self._config
        reporter = self._reporter
        self._account_for_restart()
        reporter.enter(SETUP, "starting the set-up" if config.bake else "looking for GPUs")
        self._background(self._heartbeat)
        self._background(lambda: self._kernel_log.run(self._done))
        if config.journal:
            self._background(lambda: logs.follow_journal(config, reporter, self._done))

        if config.bake:
            config = bake.begin(config)
            self._config = config
        preparation = Preparation(config, reporter)
        if not preparation.run():
            return self._reboot()
        config = preparation.config
        self._config = config
        if not config.bake:
            try:
                return FINISHED if self._test() else ABORTED
            except nvlink_option.RebootNeeded:
                return self._reboot()
        preparation.tidy()
        bake.seal(config, reporter, preparation.credentials())
        reporter.say("agent", agent_config.BAKED)
        return FINISHED

    def _account_for_restart(self) -> None:
        summary = self._reporter.summary
        if "first_load" in summary.milestones:
            self._reporter.fault("restarted", [f"the agent started again after {summary.load_seconds:.0f} s of load"])
        elif len(summary.start_ids) - summary.planned_reboots > MOST_SETUP_STARTS:
            Subscription(self._config, self._reporter).release()
            raise SetupError(f"the guest restarted {MOST_SETUP_STARTS} times during the set-up")
        elif len(summary.start_ids) > 1 and not summary.is_rebooting:
            self._reporter.fault("restarted", [f"the agent started again while {summary.activity}"], SETUP)

    def _reboot(self) -> AgentStage:
        self._reporter.summary.planned_reboots += 1
        self._reporter.enter(SETUP, REBOOTING)
        if not machine.shut_down(self._config, "reboot"):
            raise SetupError("systemctl reboot failed")
        return SETUP

    def _test(self) -> bool:
        config = self._config
        reporter = self._reporter
        query = None
        if not discovery.find_amd_gpus(config, reporter):
            query = discovery.find_nvidia_gpus(config, reporter, self._kernel_log)
            if not query:
                return False
        program = load.find_program(config)
        if not program:
            reporter.fault(
                "tool-absent", [f"there is no {' or '.join(TOOLS[config.tool].programs)} on the agent's PATH"]
            )
            return False
        if not discovery.are_ours_to_load(config, reporter):
            return False
        if query and not discovery.can_load_the_instances(config, reporter):
            return False
        find_gpus_again = partial(discovery.find_nvidia_gpus, config, reporter, self._kernel_log)
        if query and not Fabric(config, reporter).bring_up(find_gpus_again):
            return False
        if config.check_only:
            libraries.require(config)
            return True
        loaded: set[int] = set()
        if not query:
            return load.run_cycles(config, reporter, program, loaded)
        if not licensing.obtain(config, reporter):
            return False
        sampler = Sampler(reporter, query, loaded)
        sampler.sample()  # the error counts to start from
        self._background(lambda: sampler.run(interval_of(config), self._done))
        links = LinkWatcher(config, reporter, loaded)
        links.begin()
        self._background(lambda: links.run(self._done))

        def read_counters() -> None:
            links.read()
            sampler.sample()

        finished = self._load_and_copy(program, loaded, read_counters)
        read_counters()  # errors of the last seconds count too
        card_reports.read(reporter)
        licensing.check(reporter)
        return finished

    def _load_and_copy(self, program: str, loaded: set[int], read_counters: Callable[[], None]) -> bool:
        """Run the load and the copies between the GPUs, and return whether the load ran all its cycles.

        The copies need idle GPUs. They follow the load, while the cards are hot, unless the load has no end.
        """
        config = self._config
        reporter = self._reporter
        copies = peer_copies.announce(config, reporter)
        is_endless = not (config.duration and config.cycles)
        if copies and is_endless and not peer_copies.run(config, reporter, read_counters):
            return False
        finished = load.run_cycles(config, reporter, program, loaded)
        if copies and finished:
            peer_copies.run(config, reporter, read_counters)
        return finished

    def _heartbeat(self) -> None:
        reporter = self._reporter
        history_due = HISTORY_INTERVAL
        while not self._done.is_set():
            attentive = reporter.summary.load_seconds < ATTENTIVE_SECONDS
            reporter.news.wait(self._config.sample_interval if attentive else RELAXED_INTERVAL)
            reporter.news.clear()
            with_history = reporter.now() >= history_due
            history_due = int(reporter.now()) + HISTORY_INTERVAL if with_history else history_due
            reporter.publish(with_history)

    def _background(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except Exception:  # a watcher that died in silence could turn a fault into a pass
                self._report_crash()

        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def _report_crash(self) -> None:
        self._reporter.fault("agent-error", self._hidden(traceback.format_exc().splitlines()[-6:]))

    def _hidden(self, lines: list[str]) -> list[str]:
        """Hide the settings' secrets, which package managers and libraries repeat in their errors."""
        secrets = self._config.setup.secrets()
        return [without_secrets(line, secrets) for line in lines]


def _linger(config: AgentConfig, reporter: Reporter) -> None:
    """Repeat the final summary, often at first, so that lost and rotated lines cannot hide it."""
    seconds = math.inf if config.linger is None else config.linger
    if agent_config.SEALED in reporter.summary.milestones:  # the controller is waiting for the power-off
        seconds = min(seconds, bake.LINGER_SECONDS)
    deadline = time.monotonic() + seconds
    pause = 0.25
    while True:
        reporter.publish(with_history=pause == SLOWEST_REPEAT)
        left = deadline - time.monotonic()
        if left <= 0:
            return
        time.sleep(min(pause, left))
        pause = min(pause * 2, SLOWEST_REPEAT)
