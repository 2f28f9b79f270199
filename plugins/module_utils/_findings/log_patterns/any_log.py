"""Read a log that may hold the messages of any layer, with the whole catalogue."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from ..._telemetry import kernel_log
from ..catalogue.entry import HARDWARE
from ..catalogue.index import CATALOGUE
from ..finding import Finding, finding
from ..fix import Fix
from ..subject import Subject
from . import line_traits as traits
from .index import LAYERS
from .layers import cuda, driver_pod, host_kernel, installer, nvidia_driver, nvml, operands
from .matching import Index, LogLine, Match, PatternTable, excerpt, fixed_length
from .pattern import ANY_DEVICE, HARMLESS, MAYBE_A_GPU, Layer, Pattern
from .pci_devices import PciDevices, device_of, part_of
from .root_causes import SYMPTOMS, WRAPPERS
from .signatures import finding_of

QUOTED_LINES = 8
_OPENING_LINES = 5
# Another program may print a message with fewer fixed characters than this by chance.
_TELLING_LENGTH = 40
# A log of this many lines would name GPUs or VMs somewhere, if it were about them.
_TELLING_LINES = 20

# The operands' harmless lines quote errors of the kernel that are faults in other programs' lines.
_PATTERNS = sorted((item for layer in LAYERS for item in layer.patterns), key=lambda item: item not in operands.QUIET)
# A symptom's line often has its cause in it too.
EVERYTHING = PatternTable(sorted(_PATTERNS, key=lambda pattern: pattern.finding_id in (*SYMPTOMS, *WRAPPERS)))
_OF_CUDA = set(cuda.LAYER.patterns) - set(cuda.HARDWARE)
_OF_AN_INSTALL = set(installer.LAYER.patterns)
_OF_THE_KERNEL = {*host_kernel.LAYER.patterns, *(item for item in nvidia_driver.PATTERNS if not item.generic)}
# A program that goes on after an error may quote one of these as the reason.
_OF_A_BROKEN_GPU = {
    item
    for item in (*nvml.PATTERNS, *cuda.HARDWARE)
    if item.finding_id != HARMLESS and not item.warning and CATALOGUE[item.finding_id].points_at == HARDWARE
}
_RECOVERIES = Index((pattern.until, pattern) for pattern in _PATTERNS)
_EXPLANATIONS = Index((pattern.explained_by, pattern) for pattern in _PATTERNS)
_MARKS = Index((layer.marks, layer) for layer in LAYERS)
_BANNERS = Index((layer.banners, layer) for layer in LAYERS)
_SUCCESSES = Index((layer.successes, layer) for layer in LAYERS)


class Log:
    """The lines of one log, and what they show."""

    def __init__(
        self,
        lines: Sequence[str],
        is_mixed: bool = True,
        gpus: Iterable[str] = (),
        programs: Mapping[str, str] | None = None,
    ) -> None:
        """A mixed log has the lines of many programs, as a journal does.

        `gpus` are the addresses of known GPUs, and `programs` has the name that a journal gave for each line.
        """
        self._programs = programs or {}
        self._is_mixed = is_mixed
        self._devices = PciDevices(lines, gpus)
        self._is_about_us = not is_mixed and any(traits.names_a_gpu_or_vm(text.lower()) for text in lines)
        is_related = any(traits.may_concern_a_gpu_or_vm(text.lower()) for text in lines)
        self._is_unrelated = len(lines) >= _TELLING_LINES and not is_related
        self._is_of_a_controller = 2 * sum(map(traits.is_of_a_controller, lines)) > len(lines)
        self._speaker: Layer | None = None  # whose log it is, once its banner has shown that
        self._explained: set[Pattern] = set()
        self._matches: dict[Pattern, dict[str, list[Match]]] = {}  # by device, pod or VM, while they stand
        self._unknown: dict[str, tuple[Layer, list[str]]] = {}  # by the layer's name
        self._survived: dict[str, tuple[Layer, list[str]]] = {}  # likewise, for those before a success
        self.has_a_layer = False  # whether any line is known to come from one
        for text in lines:
            self._take(LogLine(text))

    def findings(self, subject: Subject) -> list[Finding]:
        """Return one finding for each cause, and one for each layer with errors that the catalogue does not have."""
        by_id: dict[str, list[Match]] = {}
        standing = self._matches.keys() - self._explained
        for pattern in sorted(standing, key=lambda item: (item.warning, EVERYTHING.patterns.index(item))):
            for matches in self._matches[pattern].values():
                by_id.setdefault(pattern.finding_id, []).extend(matches)
        known = [self._finding(matches, subject) for matches in by_id.values()]
        unknown = [
            _unrecognised(layer, lines, subject, warning=layer.is_the_bus or name not in self._unknown)
            for name, (layer, lines) in {**self._survived, **self._unknown}.items()
        ]
        return known + unknown

    def _finding(self, matches: list[Match], subject: Subject) -> Finding:
        item = finding_of(matches[0], subject, [match.line for match in matches[:QUOTED_LINES]])
        is_generic_fix = not item.own_fix or item.own_fix.is_for_a_guest
        if self._speaker is operands.LAYER and is_generic_fix and item.id in driver_pod.DRIVER_POD_FIXES:
            return replace(item, own_fix=Fix(driver_pod.DRIVER_POD_FIXES[item.id]))
        return item

    def _take(self, line: LogLine) -> None:
        for _, _, pattern in _RECOVERIES.find(line):
            self.has_a_layer |= not pattern.generic
            self._recover(pattern, line)
        for _, _, pattern in _EXPLANATIONS.find(line):
            if pattern.device == ANY_DEVICE or self._devices.is_a_gpu(device_of(line.text)):
                self._explained.add(pattern)
        # The Operator's driver pod runs NVIDIA's installer, whose banner comes first.
        if not self._is_mixed and self._speaker is not operands.LAYER:
            self._speaker = next((layer for _, _, layer in _BANNERS.find(line)), self._speaker)
        for _, _, layer in _SUCCESSES.find(line):
            if layer is self._speaker and layer.name in self._unknown:
                self._survived[layer.name] = self._unknown.pop(layer.name)
        marks = [layer for _, _, layer in _MARKS.find(line)] or _layers_of(self._programs.get(line.text, ""))
        self.has_a_layer |= bool(marks or self._speaker)

        matches = [match for _, match in EVERYTHING.matches(line) if not self._is_by_chance(match.pattern, line)]
        if applying := [match for match in matches if self._applies(match.pattern, line)]:
            self._keep(_most_telling(applying), line)
        elif not matches and (marks or self._speaker):
            level = traits.level_of(line)
            if marks and (level == "error" or (not level and kernel_log.complains(line.text))):
                self._keep_unknown(marks[0], line)
            elif self._speaker and level == "error":
                self._keep_unknown(self._speaker, line)

    def _recover(self, pattern: Pattern, line: LogLine) -> None:
        """Forget the trouble that a line shows to have passed. One pod's or VM's success says nothing of another."""
        standing = self._matches.get(pattern, {})
        if pattern.device != ANY_DEVICE:
            standing.pop(part_of(line.text), None)
        elif workload := traits.workload_of(line.text):
            standing.pop(workload, None)
            standing.pop("", None)
        else:
            standing.clear()

    def _is_by_chance(self, pattern: Pattern, line: LogLine) -> bool:
        """Whether a fault's few words are in the line of a program that has nothing to do with GPUs or VMs."""
        if pattern.finding_id == HARMLESS or pattern.warning or pattern in cuda.HARDWARE:
            return False
        program = self._programs.get(line.text, "").lower() or traits.program_in_dmesg(line)
        if program == "kernel":
            is_of_another = pattern not in _OF_THE_KERNEL
        elif program:
            is_of_another = not traits.may_speak_for_a_gpu_or_vm(program)
        else:  # as in the log of another pod of a must-gather
            is_of_another = self._is_unrelated and not self._speaker and bool(traits.level_of(line))
        if not is_of_another or traits.may_concern_a_gpu_or_vm(line.simplified):
            return False
        return fixed_length(pattern, line) < _TELLING_LENGTH

    def _applies(self, pattern: Pattern, line: LogLine) -> bool:
        # Among other programs' lines, a CUDA error is that program's own affair, unless it names the hardware.
        if self._is_mixed and pattern in _OF_CUDA:
            return False
        if pattern.generic and self._is_of_a_controller and not self._speaker and pattern in _OF_AN_INSTALL:
            return False
        if pattern.generic and not traits.names_a_gpu_or_vm(line.simplified):
            return (self._is_about_us or bool(self._speaker)) and not traits.names_a_pod(line)
        if pattern.device == ANY_DEVICE:
            return True
        is_a_gpu = self._devices.is_a_gpu(device_of(line.text))
        return pattern.device == MAYBE_A_GPU if is_a_gpu is None else is_a_gpu

    def _keep(self, match: Match, line: LogLine) -> None:
        if match.finding_id == HARMLESS:
            return
        self.has_a_layer = True
        about = traits.workload_of(line.text) if match.pattern.device == ANY_DEVICE else part_of(match.line)
        kept = self._matches.setdefault(match.pattern, {}).setdefault(about, [])
        if len(kept) < QUOTED_LINES and match not in kept:
            kept.append(match)

    def _keep_unknown(self, layer: Layer, line: LogLine) -> None:
        if self._is_mixed and layer is cuda.LAYER:
            return
        if layer.is_the_bus and not self._devices.is_a_gpu(device_of(line.text)):
            return
        _, kept = self._unknown.setdefault(layer.name, (layer, []))
        if len(kept) < QUOTED_LINES:
            kept.append(excerpt(line.text, "error"))


def is_of_one_program(lines: Sequence[str]) -> bool:
    """Return whether a log opens with a program's banner. It is then that program's, even if it quotes the kernel."""
    return any(_BANNERS.find(LogLine(text)) for text in lines[:_OPENING_LINES])


@lru_cache(maxsize=256)
def _layers_of(program: str) -> list[Layer]:
    """Return the layers whose mark is the name that a journal has put before a line."""
    return [layer for _, _, layer in _MARKS.find(LogLine(f"{program}[1]: {program}:"))]


def _most_telling(matches: list[Match]) -> Match:
    """Return a line's first match, unless that is harmless and the line also quotes a GPU's fault."""
    if matches[0].finding_id != HARMLESS:
        return matches[0]
    return next((match for match in matches if match.pattern in _OF_A_BROKEN_GPU), matches[0])


def _unrecognised(layer: Layer, lines: list[str], subject: Subject, warning: bool) -> Finding:
    summary = f"{layer.name} logged an error that gpuproof does not know: {lines[0].strip()}"
    return finding("unrecognised-error", subject, summary, lines, layer.where_to_look, warning=warning)
