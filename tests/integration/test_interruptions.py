"""Things that happen to a run on its way. Nothing collected is lost, and nothing turns into a pass."""

import json
import os
import shlex
import shutil
import signal
from pathlib import Path

import pytest

from tests.helpers import A10_12Q, found, ids, told
from tests.lab import processes
from tests.lab.processes import eventually
from tests.lab.proxy import FlakyProxy
from tests.user import QUICK

pytestmark = pytest.mark.kubevirt

MISHAPS = {
    "deleted": (lambda user: user.lab.api.delete(user.vm()), "inconclusive", "vm-stopped"),
    "halted": (lambda user: user.lab.kubevirt.stop_vm(user.vm()), "inconclusive", "vm-stopped"),
    "instance replaced": (lambda user: user.lab.api.delete(user.instance()), "inconclusive", "vm-replaced"),
    "crashed": (lambda user: (user.lab.consoles[0].guest.root / "run/crashed").touch(), "fail", "vm-crashed"),
}


@pytest.mark.parametrize("case", MISHAPS)
def test_a_mishap_is_named_and_the_evidence_so_far_is_kept(user, case):
    mishap, verdict, finding_id = MISHAPS[case]
    user.launch(duration=600)

    result = user.collect_while(lambda: mishap(user))

    assert (result["verdict"], ids(result)) == (verdict, [finding_id])
    assert "100 %" in result["nvidia_smi_csv"]
    assert result["gpus"][0]["batches"] > 0


@pytest.mark.parametrize("keep", [False, True])
def test_a_timed_run_whose_guest_hangs_frees_its_gpu_unless_it_is_kept(lab, user, keep):
    user.launch(duration=600, keep=keep)

    result = user.collect_while(lambda: lab.consoles[0].guest.stop(), timeouts={"silence": 3})

    assert (result["verdict"], ids(result), result["run"]["state"]) == (
        "inconclusive",
        ["guest-went-silent"],
        "aborted",
    )
    assert "100 %" in result["nvidia_smi_csv"]
    assert result["gpus"][0]["batches"] > 0
    assert (result["run"]["in_cluster"], bool(user.vm())) == (keep, keep)
    assert Path(result["run"]["folder"], "objects.json").exists()


def test_a_new_instance_is_noticed_from_any_machine(lab, user):
    user.launch()  # and nobody collects
    first = user.instance()
    lab.api.delete(first)
    eventually(lambda: (now := user.instance()) and now["metadata"]["uid"] != first["metadata"]["uid"])
    assert ids(user.collect(results_dir=str(user.folder / "elsewhere"))) == ["vm-replaced"]


def test_a_guest_that_froze_since_the_last_collection_does_not_pass_again(lab, user):
    assert user.stress()["verdict"] == "pass"
    collected = len(lab.consoles[0].lines)
    eventually(lambda: len(lab.consoles[0].lines) > collected + 6)
    lab.consoles[0].guest.stop()
    lab.reconcile()
    assert ids(user.collect(timeouts={"silence": 2})) == ["guest-went-silent"]


def test_an_endless_run_that_fails_is_left_running(lab, user):
    lab.play("faulty")
    result = user.stress()
    assert (result["verdict"], result["run"]["state"], result["run"]["in_cluster"]) == ("fail", "running", True)


def test_a_run_that_nobody_collects_powers_off_and_keeps_its_log_and_its_thresholds(lab, user):
    lab.play(console={"drop_every": 10})
    user.launch(duration=1, linger=10, thresholds={"max_temperature": 50})
    eventually(lambda: (vmi := user.instance()) and vmi["status"]["phase"] == "Succeeded", 60)
    assert [row["free"] for row in user.preflight(name="next")["inventory"]] == [2, 2]
    assert ids(user.collect(finish=False)) == ["too-hot"]
    assert user.collect(finish=False, thresholds={"max_temperature": 80})["verdict"] == "pass"


# As on a busy machine, a task's process is held up between writing a line to Ansible's queue and unlocking that.
SLOW_TO_UNLOCK = """
import time
from multiprocessing.connection import Connection

def send_slowly(connection, data, send=Connection.send_bytes):
    send(connection, data)
    if b"waiting for" in bytes(data):
        time.sleep(1)

Connection.send_bytes = send_slowly
"""


def test_ctrl_c_during_a_progress_line_ends_the_playbook(lab, user):
    lab.hold_pods()
    (user.folder / "sitecustomize.py").write_text(SLOW_TO_UNLOCK)
    environment = {**lab.environment(user.kubeconfig), "PYTHONPATH": str(user.folder)}
    output = user.folder / "output"
    playbook = processes.start(
        shlex.split(user.command("gpu_stress", **QUICK)), output, cwd=user.folder, env=environment
    )
    eventually(lambda: "waiting for" in output.read_text(), 90)

    playbook.send_signal(signal.SIGINT)

    assert playbook.wait(20) != 0


def test_a_killed_playbook_leaves_no_pass_and_loses_nothing_to_a_rotated_log(lab, user):
    user.results.mkdir()
    (user.results / "result.json").write_text('{"verdict": "pass"}')
    command = shlex.split(user.command("gpu_stress", duration=6, **QUICK))
    playbook = processes.start(command, user.folder / "output", cwd=user.folder, env=lab.environment(user.kubeconfig))
    eventually(lambda: any("looking for GPUs" in log.read_text() for log in user.results.glob("*/console.log")), 90)
    workers = Path(f"/proc/{playbook.pid}/task/{playbook.pid}/children").read_text().split()
    processes.stop(playbook)
    for pid in workers:  # Ansible gives each of its workers a session of its own
        os.kill(int(pid), signal.SIGKILL)
    assert ids(json.loads((user.results / "result.json").read_text())) == ["run-interrupted"]

    eventually(lambda: any(b'"finished"' in line for _, line in lab.consoles[0].lines))
    lab.consoles[0].lines.clear()
    played = user.play("gpu_collect")

    assert (played.status, played.result["verdict"]) == (0, "pass")
    assert "looking for GPUs" in played.result["journal"][0]


def test_a_restart_of_the_api_server_is_waited_out(lab, user):
    def restart():
        processes.stop(lab.plane.processes["kube-apiserver"])
        eventually(lambda: any("outage" in line for line in user.progress))
        lab.plane.start_api_server()

    user.launch(duration=4, keep=True)
    assert user.collect_while(restart)["verdict"] == "pass"


def test_there_is_no_such_run(lab, user):
    lab.hold_pods()
    user.launch(name="other")
    assert "runs there: other" in told(found(user.collect(), "run-not-found"))


def test_an_api_server_that_refuses_for_a_while_is_waited_out(lab, user):
    with FlakyProxy(lab.plane) as proxy:
        user.kubeconfig.write_text(user.kubeconfig.read_text().replace(lab.plane.url, proxy.url))
        user.launch(duration=3, keep=True)
        assert user.collect_while(lambda: proxy.refuse(6, 503))["verdict"] == "pass"
    assert any("outage" in line for line in user.progress)


@pytest.mark.parametrize(("renewed", "expected"), [(True, []), (False, ["cluster-unauthorized"])])
def test_a_token_that_expires_is_read_again_and_never_costs_the_vm(lab, user, renewed, expected):
    with FlakyProxy(lab.plane) as proxy:
        config = user.kubeconfig.read_text().replace(lab.plane.url, proxy.url)
        user.kubeconfig.write_text(config)

        def expire():
            proxy.expired = lab.plane.tokens["admin"]
            if renewed:
                user.kubeconfig.write_text(config.replace(proxy.expired, lab.plane.tokens["colleague"]))

        user.launch(duration=5, owner="me")
        result = user.collect_while(expire, owner="me", timeouts={"outage": 30 if renewed else 1})

    assert ids(result) == expected
    assert "100 %" in result["nvidia_smi_csv"]
    assert bool(user.vm()) != renewed


def test_the_newest_log_file_alone_gives_the_verdict_and_the_history(lab, user):
    user.launch(duration=3, keep=True)
    console = eventually(lambda: lab.consoles)[0]
    finished = eventually(lambda: next((n for n, (_, line) in enumerate(console.lines) if b'"finished"' in line), None))
    del console.lines[: finished + 1]

    result = user.collect()

    assert (result["verdict"], len(result["nvidia_smi_csv"].splitlines())) == ("pass", 1)
    header, row, *_ = Path(result["run"]["folder"], "history.csv").read_text().splitlines()
    assert header == "seconds,gpu,utilization,temperature,power,clock,throughput,throttled,boot"
    assert row.endswith(",14000,0,1")


def test_a_fault_after_the_last_collection_is_told_at_removal_and_withdraws_the_pass(lab, user):
    lab.play(guest={"burn": {"faulty": {"after": 15}}})
    (user.results / "result.json").parent.mkdir()
    (user.results / "result.json").write_text(json.dumps(user.stress()))
    assert json.loads((user.results / "result.json").read_text())["verdict"] == "pass"
    eventually(lambda: any(b"mismatch" in line for _, line in lab.consoles[0].lines[:-5]))

    assert ids(user.clean_up(), "warning") == ["removed-run-failed"]
    assert ids(json.loads((user.results / "result.json").read_text())) == ["wrong-results"]
    assert "<failure" in (user.results / "junit.xml").read_text()


def test_an_early_collection_tells_a_run_in_progress_from_one_that_hung_long_ago(lab, user):
    hung = user.launch(duration=600)["run"]["id"]
    console = eventually(lambda: lab.consoles)[0]
    eventually(lambda: any(b"cycle 1" in line for _, line in console.lines[:-5]))
    early = eventually(lambda: (result := user.collect(finish=False))["run"]["state"] == "running" and result)
    assert (early["verdict"], ids(early), early["changed"]) == ("inconclusive", ["run-in-progress"], False)
    assert "s of 600 s of load are done" in told(found(early, "run-in-progress"))

    shutil.rmtree(user.results)  # it has the lines with their true times
    console.guest.stop()
    lab.reconcile()
    console.lines[:] = [("2020" + logged[4:], line) for logged, line in console.lines]

    assert ids(user.collect(finish=False)) == ["guest-went-silent"]
    assert user.launch(duration=600, replace=True)["run"]["id"] != hung


def test_an_endless_run_that_can_never_be_proven_is_not_waited_for_endlessly(lab, user):
    lab.play(guest={"smi": {"no_report": True}})
    result = user.stress(mode="vgpu", device_name=A10_12Q, thresholds={"first_batch_seconds": 3})
    assert (result["verdict"], ids(result)) == ("inconclusive", ["evidence-incomplete"])
    assert "licence could not be read" in told(result["findings"][0])
