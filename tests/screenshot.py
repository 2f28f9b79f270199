"""Make docs/report.png again: PYTHONPATH=playbooks/collections python -m tests.screenshot"""

import tempfile
from pathlib import Path

from tests import browser, stories
from tests.helpers import ROOT

_LABEL = """
header::after{content:"SIMULATED: made-up readings, not a real GPU";position:absolute;top:14px;right:16px;
padding:4px 10px;border-radius:4px;background:#1b2230;color:#fff;font-weight:600}header{position:relative}
"""


def main():
    boots = [stories.Boot(1810, 2), stories.Boot(1810, 2, (1, 600, 1200), [(1, 79, 1800)], number=2)]
    with tempfile.TemporaryDirectory() as results, browser.chromium() as chromium:
        folder = stories.run(Path(results), boots)["run"]["folder"]
        page = browser.visit(chromium, Path(folder, "report.html"), width=960).page
        page.add_style_tag(content=_LABEL)
        last = page.locator("figure", has_text="Temperature").bounding_box()
        area = {"x": 0, "y": 0, "width": 960, "height": last["y"] + last["height"] + 4}
        page.screenshot(path=ROOT / "docs/report.png", full_page=True, clip=area)


if __name__ == "__main__":
    main()
