"""What to do about a finding."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_KUBECTL = "kubectl "


def kubectl(*words: str) -> str:
    """Return a kubectl command for a fix."""
    return shlex.join(["kubectl", *words])


@dataclass(frozen=True)
class Fix:
    text: str
    commands: Sequence[str] = ()  # or other lines to copy, such as the rules of a Role
    suggests: str = ""  # the setting for which it proposes a value that the cluster can serve
    is_for_a_guest: bool = False  # it names settings of a guest's driver, which mean nothing for a pod or a host

    @classmethod
    def of(cls, fix: Fix | str) -> Fix:
        """Return a fix as it is, and a text as a fix without commands."""
        return cls(fix) if isinstance(fix, str) else fix

    @classmethod
    def parse(cls, printed: str) -> Fix:
        """Read the fix of a finding that was stored: its text, and then one command a line."""
        text, *commands = printed.split("\n")
        return cls(text, commands)

    @classmethod
    def joined(cls, fixes: Iterable[Fix]) -> Fix:
        """Return one fix that lists them all, for a finding that needs each of them."""
        first, *rest = [line for fix in fixes for line in fix.lines()]
        return cls(first, rest)

    def lines(self, kubectl_flags: Sequence[str] = ()) -> list[str]:
        """Return the text and the commands. The flags point kubectl at the cluster that was checked."""
        program = kubectl(*kubectl_flags)
        commands = [
            f"{program} {command.removeprefix(_KUBECTL)}" if command.startswith(_KUBECTL) else command
            for command in self.commands
        ]
        return [self.text, *commands]
