"""A simulated systemctl, which only notes what it was asked."""

import json
import sys
from pathlib import Path

state = Path(json.loads(Path(__file__).with_name("simulation.json").read_text())["state"])
with (state / "systemctl-calls").open("a") as calls:
    print(*sys.argv[1:], file=calls)
