"""The agent's set-up, against simulated package managers. tests/setup runs Debian's for real."""

import json
import shutil

import pytest

from tests.agent_run import NO_LOAD, AgentRun
from tests.download_site import archive_of
from tests.helpers import A10_12Q, VGPU, found, ids, sample, told
from tests.lab.guest import SYSTEM_TOOLS, write_file

UNLICENSED = {"smi": {"license": "Unlicensed (Unrestricted)"}}


@pytest.fixture
def stock(tmp_path, site):
    def guest(system=None, config=None, serial=None, cuda=None, **settings):
        simulation = {"tools": SYSTEM_TOOLS, "system": system or {}, "cuda": cuda or {}}
        settings = {"image": None, "duration": 1, "driver_repository": f"{site.url}/repos", **settings}
        return AgentRun(tmp_path / "guest", simulation, config, serial, **settings)

    return guest


def is_ready_for_the_load(agent):
    summary = agent.summary
    return (summary.stage, summary.faults) == ("finished", [])


@pytest.mark.parametrize(
    ("distro", "settings", "folder", "commands"),
    [
        (
            "debian 13",
            {},
            "debian13",
            ["linux-headers-6.12.57+deb13-cloud-amd64", "nvidia-driver-cuda nvidia-kernel-open-dkms", "libcublas12"],
        ),
        (
            "debian 12",
            {"tool": "hashcat", "driver_version": 580},
            "debian12",
            ["nvidia-driver-pinning-580", "hashcat ocl-icd-libopencl1 nvidia-opencl-icd"],
        ),
        (
            "debian 12",
            {"driver_source": "distribution", "driver_module": "proprietary"},
            None,
            ["nvidia-kernel-dkms nvidia-smi libcuda1"],
        ),
        (
            "ubuntu 22.04",
            {"driver_version": "580"},
            "ubuntu2204",
            ["libnvidia-compute-580 nvidia-dkms-580-open nvidia-utils-580"],
        ),
        ("ubuntu 24.04", {}, "ubuntu2404", ["pinning-595", "libnvidia-compute nvidia-dkms-open"]),
        (
            "ubuntu 24.04",
            {"driver_source": "distribution", "driver_version": "570"},
            None,
            ["nvidia-headless-570-server-open"],
        ),
        (
            "rhel 9.6",
            {"package_mirror": "https://mirror.example"},
            "rhel9",
            ["epel-release-latest-9", "enable nvidia-driver:595-open", "kmod-nvidia-open-dkms-595*"],
        ),
        (
            "rocky 9.6",
            {"driver_module": "proprietary", "driver_version": "580"},
            "rhel9",
            ["--set-enabled crb", "enable nvidia-driver:580-dkms"],
        ),
        (
            "centos 10",
            {},
            "rhel10",
            ["epel-release-latest-10", "kmod-nvidia-open-dkms-595*", "libcublas.so.12()(64bit)"],
        ),
        ("fedora 44", {}, "fedora44", ["kernel-devel-matched-6.12", "kmod-nvidia-open-dkms-595*"]),
    ],
)
def test_a_stock_guest_is_set_up_and_passes(stock, site, distro, settings, folder, commands):
    agent = stock({"distro": distro}, **settings).start().finish()

    calls = agent.read("run/calls")
    assert agent.judged()["verdict"] == "pass"
    assert sorted(commands, key=calls.index) == commands
    assert [path.split("/")[2:4] for path in site.asked] == [[folder, "x86_64"]] * bool(folder)
    assert ("module enable" in calls) == (folder == "rhel9")
    assert "agent: installing the driver" in agent.read("journal.log")


@pytest.mark.parametrize(
    ("serial", "config"), [("a host that the files were copied to", {}), (None, {"vm_serial": None})]
)
def test_outside_its_vm_the_agent_installs_reboots_and_powers_off_nothing(stock, site, serial, config):
    agent = stock(
        {"absent": ["linux-headers-6"]}, config, serial, guest_setup_script="systemctl reboot", license_secret="a"
    )
    agent.start().finish()
    assert (ids(agent.judged()), agent.read("run/calls"), site.asked) == (["driver-missing"], "", [])


@pytest.mark.parametrize("settings", [{}, {"image": None}])
def test_a_guest_that_has_its_tools_installs_nothing(tmp_path, settings):
    agent = (
        AgentRun(tmp_path, {"tools": [*SYSTEM_TOOLS, "nvidia-smi", "gpu-burn"]}, NO_LOAD, **settings).start().finish()
    )
    assert is_ready_for_the_load(agent)
    assert agent.read("run/calls") == "systemctl poweroff\n"


def test_the_one_reboot_for_a_new_kernel_is_no_fault_and_repeats_no_step(stock):
    agent = stock({"absent": ["linux-headers-6"]}, guest_setup_script="dkms from the script").start().finish()
    assert agent.read("run/calls").endswith("linux-image-cloud-amd64 linux-headers-cloud-amd64\nsystemctl reboot\n")
    assert agent.judged()["verdict"] == "inconclusive"

    agent.start().finish()

    assert (agent.judged()["verdict"], ids(agent.judged(), "warning")) == ("pass", [])
    calls = agent.read("run/calls").splitlines()
    assert calls[0] == "dkms from the script"
    assert calls.count("dkms from the script") == calls.count("systemctl reboot") == 1


def test_a_set_up_that_is_cut_short_goes_on_with_a_warning(stock):
    agent = stock(guest_setup_script='[ -e "$HOME" ] || { /bin/mkdir "$HOME"; kill -9 $PPID; }').start()
    agent.process.wait()
    result = agent.start().finish().judged()
    assert (result["verdict"], ids(result, "warning")) == ("pass", ["guest-restarted"])


@pytest.mark.parametrize(
    ("system", "settings", "expected", "quoted"),
    [
        ({"distro": "alpine 3.22"}, {}, "combination-unsupported", "cannot set up alpine 3"),
        (
            {"distro": "debian 12", "absent": ["gpu-burn"]},
            {"tool": "gpu-burn"},
            "combination-unsupported",
            "debian 12 has no package of gpu-burn",
        ),
        (
            {"distro": "fedora 44"},
            {"driver_source": "distribution"},
            "combination-unsupported",
            "packages no NVIDIA driver",
        ),
        (
            {"failures": {"update": "Err:1 http://deb.debian.org\n  Temporary failure resolving 'deb.debian.org'"}},
            {},
            "download-failed",
            "deb.debian.org",
        ),
        (
            {"failures": {"gcc": "E: You don't have enough free space in /var/cache/apt/archives/."}},
            {},
            "guest-disk-full",
            "free space",
        ),
        (
            {"failures": {"gcc": "E: Unable to correct problems, you have held broken packages."}},
            {},
            "setup-failed",
            "while installing the kernel headers: E: Unable",
        ),
        (
            {"failures": {"open-dkms": "Error! Your kernel headers for kernel 3.10.0-957 cannot be found"}},
            {},
            "kernel-headers-missing",
            "3.10.0-957",
        ),
    ],
)
def test_a_set_up_that_fails_names_its_cause(stock, system, settings, expected, quoted):
    agent = stock(system, **settings).start().finish()
    assert ids(agent.judged()) == [expected]
    assert quoted in told(found(agent.judged(), expected))
    assert agent.read("run/calls").endswith("systemctl poweroff\n")
    assert expected != "combination-unsupported" or "dkms" not in agent.read("run/calls")  # refused before any build


JIT = "libnvidia-ptxjitcompiler.so.1"


def installed_after_the_driver(agent):
    calls = agent.read("run/calls").partition("modprobe nvidia\n")[2]
    return [line.split()[-1] for line in calls.splitlines() if " install " in line]


@pytest.mark.parametrize(
    ("system", "precision", "packages"),
    [
        ({"distro": "debian 12", "absent": ["gpu-burn", "builtin"]}, "half", []),
        ({"absent": ["libcublas13", "libcublas-13"]}, "bf16", ["libcublas12"]),
        (
            {"distro": "rocky 9.6", "failures": {"libcublas.so.13": "Error: Unable to find a match"}},
            "bf16",
            ["libcublas.so.13()(64bit)", "libcublas.so.12()(64bit)"],
        ),
    ],
)
def test_the_burner_gets_the_driver_and_only_what_else_it_needs(stock, system, precision, packages):
    agent = stock(system, NO_LOAD, tool="builtin", precision=precision).start().finish()
    assert is_ready_for_the_load(agent)
    assert installed_after_the_driver(agent) == packages


def test_the_burner_runs_on_the_libraries_that_were_installed_for_its_driver(stock):
    agent = stock(cuda={"absent": JIT, "version": 12020}, tool="builtin", precision="tf32").start().finish()
    assert installed_after_the_driver(agent) == ["libnvidia-ptxjitcompiler1", "libcublas12"]
    assert (agent.judged()["verdict"], agent.summary.gpus[0].compute_path) == ("pass", "cublas")


def test_where_no_package_has_cublas_our_tensor_kernels_run(stock):
    agent = stock({"absent": ["libcublas"]}, tool="builtin", precision="tf32").start().finish()
    assert (agent.judged()["verdict"], agent.summary.gpus[0].compute_path) == ("pass", "tensor-kernels")
    assert "so the burner's own kernels will run" in agent.read("journal.log")


@pytest.mark.parametrize(("absent", "errors"), [("", []), (JIT, ["cuda-library-missing"])])
def test_a_golden_image_for_the_burner_has_the_drivers_libraries(stock, absent, errors):
    agent = stock({"absent": ["ptxjit"]}, {"bake": True}, cuda={"absent": absent}, tool="builtin")
    shutil.copy(agent.root / "bin/uname", agent.root / "bin/cloud-init")
    assert ("the golden image is ready" in agent.start().finish().read("journal.log")) == (not errors)
    assert ids(agent.judged())[: len(errors)] == errors


def test_a_driver_that_does_not_compile_is_not_blamed_on_the_gpu(stock):
    agent = stock({"failures": {"open-dkms": sample("install/debian13-dkms-build-failed.log")}}).start().finish()
    assert found(agent.judged(), "driver-build-failed")["points_at"] == "setup"


@pytest.mark.parametrize(
    ("driver", "command"), [(b"#!/bin/sh\n", "driver --silent --dkms"), (b"!<arch>\n", "driver.deb")]
)
def test_a_vgpu_driver_and_a_tool_come_from_urls(stock, site, tmp_path, driver, command):
    tool = archive_of("burn-1.0/gpu_burn", f'#!/bin/sh\nexec {tmp_path}/guest/shelf/gpu-burn "$@"\n'.encode())
    agent = stock(**VGPU, **site.offer("driver", driver), **site.offer("tool", tool)).start().finish()
    assert agent.judged()["verdict"] == "pass"
    assert command in agent.read("run/calls")
    assert site.asked == ["/driver", "/tool"]


def test_a_download_with_another_checksum_is_never_run(stock, site):
    agent = stock(**{**site.offer("driver", b"a login page"), "driver_sha256": "0" * 64}).start().finish()
    assert ids(agent.judged()) == ["checksum-mismatch"]
    assert "--silent" not in agent.read("run/calls")


def test_the_proxy_the_ca_bundle_and_the_mirror_are_used(stock, site):
    bundle = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
    script = f'[ "$https_proxy" = {site.url} ]'
    network = {"guest_proxy": site.url, "ca_bundle": bundle, "package_mirror": "https://mirror.example/"}
    agent = stock(config=NO_LOAD, guest_setup_script=script, **network)
    write_file(agent.root / "etc/apt/mirrors/debian.list", b"https://deb.debian.org/debian\n")

    assert is_ready_for_the_load(agent.start().finish())
    assert agent.read("etc/apt/mirrors/debian.list") == "https://mirror.example/debian\n"
    assert site.asked[0].startswith(f"{site.url}/repos/")  # a proxy is asked for the whole URL
    assert agent.read("usr/local/share/ca-certificates/gpuproof.crt") == bundle
    calls = agent.read("run/calls")
    assert calls.index("update-ca-certificates") < calls.index("apt-get")


@pytest.mark.parametrize("failing", ["script", "url", "package manager"])
def test_no_secret_leaves_the_guest(stock, site, failing):
    url = f"http://me:hunter2@127.0.0.1:{site.server_port}/absent?signature=hunter2"
    system = {"failures": {"update": f"E: Failed to fetch {url}  403"}} if failing == "package manager" else {}
    script = f"echo hunter2; exit {int(failing == 'script')}"
    agent = stock(system, guest_setup_script=script, driver_url=url, driver_sha256="0" * 64).start().finish()
    assert ids(agent.judged()) == ["setup-failed" if failing == "script" else "download-failed"]
    assert "hunter2" not in agent.read("dev/ttyS0") + agent.read("journal.log") + repr(agent.summary)
    assert agent.read("var/log/gpuproof-setup-script.log") == "hunter2\n"


def test_the_token_brings_the_licence_and_is_never_shown(tmp_path):
    agent = AgentRun(tmp_path, UNLICENSED, license_secret="token", **VGPU).start().finish()
    assert (agent.judged()["verdict"], agent.summary.gpus[0].license) == ("pass", "Licensed")
    assert "FeatureType=1" in agent.read("etc/nvidia/gridd.conf")
    assert "systemctl restart nvidia-gridd" in agent.read("run/calls")
    assert "simulated-licence-token" not in agent.read("dev/ttyS0") + agent.read("journal.log") + json.dumps(
        agent.judged()
    )


@pytest.mark.parametrize(
    ("guest", "settings", "verdict", "severity", "loaded"),
    [
        (UNLICENSED, {"license_wait": 1}, "fail", "error", False),
        (UNLICENSED, {"allow_unlicensed": True}, "pass", "warning", True),
        ({"smi": {"license_lapses": True}}, {}, "fail", "error", True),
    ],
)
def test_unlicensed_vgpu_slows_down(tmp_path, guest, settings, verdict, severity, loaded):
    agent = AgentRun(tmp_path, guest, **VGPU, **settings).start().finish()
    assert (agent.judged()["verdict"], ids(agent.judged(), severity)) == (verdict, ["vgpu-unlicensed"])
    assert bool(agent.summary.load_seconds) == loaded


def test_a_vgpu_does_not_pass_as_a_whole_card(tmp_path):
    assert ids(AgentRun(tmp_path, device_name=A10_12Q).start().finish().judged()) == ["device-mode-mismatch"]


def test_a_vgpu_whose_licence_cannot_be_read_does_not_pass(tmp_path):
    result = AgentRun(tmp_path, {"smi": {"no_report": True}}, **VGPU).start().finish().judged()
    assert (result["verdict"], result["gaps"]) == ("inconclusive", ["GPU 0's licence could not be read"])


def test_a_golden_image_keeps_no_mirrors_password(stock):
    agent = stock(config={"bake": True}, package_mirror="https://me:hunter2@mirror.example")
    shutil.copy(agent.root / "bin/uname", agent.root / "bin/cloud-init")
    (agent.root / "etc/apt").mkdir()
    (agent.root / "etc/apt/sources.list").write_text("deb http://deb.debian.org/debian trixie main\n")
    assert "the golden image is ready" in agent.start().finish().read("journal.log")
    assert agent.read("etc/apt/sources.list") == "deb http://deb.debian.org/debian trixie main\n"
