"""Choose the branch and the kernel module of NVIDIA's driver for a card. No I/O, so that preflight can ask too."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._protocol.agent_config import ProvisioningConfig
from ..._protocol.setup_errors import Unsupported

OPEN = "open"
PROPRIETARY = "proprietary"
PRODUCTION_BRANCH = 595
_ANY_BRANCH = range(1000)
# The open module came with 515, and NVIDIA's repositories have no proprietary one after 610.
_BRANCHES_WITH = {OPEN: _ANY_BRANCH[515:], PROPRIETARY: range(611)}


class Generation(NamedTuple):
    """Cards that take the same drivers."""

    name: str
    first_id: int
    chips: tuple[str, ...]  # how the names of its chips begin, as in GV100
    modules: tuple[str, ...]  # the default first
    branches: range

    @property
    def default_branch(self) -> int:
        return min(PRODUCTION_BRANCH, self.branches[-1])


# PCI device ids rise with the generations. NVIDIA's list of the cards that the open module supports begins at 1E02, and
# gpu-admin-tools gives the ranges of the chips.
KEPLER = Generation("Kepler or older", 0, ("GF", "GK"), (PROPRIETARY,), range(471))
VOLTA = Generation("Maxwell, Pascal or Volta", 0x1340, ("GM", "GP", "GV"), (PROPRIETARY,), range(581))
TURING = Generation("Turing, Ampere, Ada or Hopper", 0x1E00, ("TU", "GA", "AD", "GH"), (OPEN, PROPRIETARY), _ANY_BRANCH)
BLACKWELL = Generation("Blackwell or newer", 0x2900, ("GB",), (OPEN,), _ANY_BRANCH[570:])
_GENERATIONS = (KEPLER, VOLTA, TURING, BLACKWELL)


class Driver(NamedTuple):
    module: str
    version: str  # a branch or a whole version. It is empty for a file, and for a distribution's only driver.

    @property
    def branch(self) -> int:
        return branch_of(self.version) if self.version else 0

    def is_of(self, version: str) -> bool:
        """Return whether the driver is of this branch or whole version."""
        return f"{self.version}.".startswith(f"{version}.")

    def __str__(self) -> str:
        return f"{self.version or 'the driver'} with the {self.module} module"


def branch_of(version: str) -> int:
    return int(version.partition(".")[0])


def generation_of(pci_id: int | None, device_name: str | None) -> Generation | None:
    """Return a card's generation by its PCI device id, or else by the chip in a name such as nvidia.com/GV100GL."""
    if pci_id is not None:
        return next(generation for generation in reversed(_GENERATIONS) if pci_id >= generation.first_id)
    chip = re.match(r"nvidia\.com/([A-Z]{2})\d{3}", device_name or "")
    return next((generation for generation in _GENERATIONS if chip and chip[1] in generation.chips), None)


def choose(setup: ProvisioningConfig, card: Generation | None) -> Driver:
    """Return the driver that the settings name, completed to suit the card. Raise Unsupported if there is none."""
    card = card or TURING
    is_before_open = setup.driver_version and branch_of(setup.driver_version) not in _BRANCHES_WITH[OPEN]
    module = setup.driver_module or (card.modules[-1] if is_before_open else card.modules[0])
    if module not in card.modules:
        cause = f"A {card.name} card cannot use the {module} kernel module."
        raise Unsupported(cause, f"Leave gpu_driver_module out, or set it to {card.modules[0]}.")
    if setup.driver_url:
        return Driver(module, "")
    if setup.driver_source != "nvidia" and not setup.driver_version:
        return Driver(module, "")
    if card == KEPLER and not setup.driver_version:
        cause = f"A {card.name} card needs driver 470 or older, which gpuproof does not choose by itself."
        raise Unsupported(cause, "Name such a driver with gpu_driver_url, or use an image that has one.")
    driver = Driver(module, setup.driver_version or str(card.default_branch))
    advice = f"Leave gpu_driver_version out, or set it to {card.default_branch}."
    if driver.branch not in card.branches:
        raise Unsupported(f"Driver {driver.branch} does not support a {card.name} card.", advice)
    if driver.branch not in _BRANCHES_WITH[module]:
        raise Unsupported(f"Driver {driver.branch} has no {module} kernel module.", advice)
    return driver


def require_as_named(on_disk: Driver, setup: ProvisioningConfig) -> None:
    """Raise Unsupported if the settings name another driver than the one that a disk has, which is never replaced."""
    if setup.driver_url:
        return
    if setup.driver_version and not on_disk.is_of(setup.driver_version):
        name = "gpu_driver_version"
        value = setup.driver_version
    elif setup.driver_module and setup.driver_module != on_disk.module:
        name = "gpu_driver_module"
        value = setup.driver_module
    else:
        return
    raise Unsupported(
        f"The disk already has the driver {on_disk}, and {name} is {value}.",
        f"To get that driver, start from a disk that has none, such as the stock image. Or leave {name} out.",
    )


def require_fit_for(on_disk: Driver, card: Generation | None) -> None:
    """Raise Unsupported if the driver of a golden image cannot serve the card."""
    if card and (on_disk.module not in card.modules or on_disk.branch not in card.branches):
        raise Unsupported(
            f"The golden image has the driver {on_disk}, which does not support a {card.name} card.",
            f"Prepare another image with gpu_golden_image.yml, and give it gpu_driver_version={card.default_branch} "
            f"and gpu_driver_module={card.modules[0]}.",
        )


def among(offered: list[str], wanted: Driver, setup: ProvisioningConfig, card: Generation | None) -> Driver:
    """Return the wanted driver if one of the offered versions is it. Only a default gives way to the nearest branch.

    NVIDIA's repository for a release of Fedora has just the few branches of that release's time.
    """
    if any(wanted._replace(version=version).is_of(wanted.version) for version in offered):
        return wanted
    branches = sorted(set(map(branch_of, offered)))
    suitable = set((card or TURING).branches) & set(_BRANCHES_WITH[wanted.module])
    usable = [branch for branch in branches if branch in suitable]
    nearest = min(usable, key=lambda branch: abs(branch - wanted.branch), default=None)
    if nearest and not setup.driver_version:
        return Driver(wanted.module, str(nearest))
    fix = "Use another guest, such as gpu_disk_registry=quay.io/containerdisks/debian:12, or name gpu_driver_url."
    raise Unsupported(
        f"NVIDIA's repository for this guest has no driver {wanted}.",
        f"Set gpu_driver_version to {nearest}." if nearest else fix,
        f"its branches: {', '.join(map(str, branches)) or 'none'}",
    )
