"""The rules of docs/architecture.md that a change could break without any other test noticing."""

import ast
import re
import subprocess
import sys
from collections import Counter
from functools import cache

from ansible_collections.gpuproof.core.plugins.module_utils._agent.archive import PACKAGES as IN_THE_ARCHIVE
from ansible_collections.gpuproof.core.plugins.module_utils._tools.registry import TOOLS

from tests.helpers import ROOT

LIBRARY = ROOT / "plugins/module_utils"
FILES = [path.relative_to(LIBRARY) for path in sorted(LIBRARY.rglob("*.py"))]
ORDER = re.findall(r"^\| `(_\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


@cache
def all_nodes():
    return [(path, node) for path in FILES for node in ast.walk(ast.parse((LIBRARY / path).read_text()))]


def nodes(kind):
    return [(path, node) for path, node in all_nodes() if isinstance(node, kind)]


def own_imports():
    """Each file, with each package of the library that it imports from."""
    for path, node in nodes(ast.ImportFrom):
        if node.level:
            parts = [*path.parts[: -node.level], *filter(None, (node.module or "").split("."))]
            yield from ((path, [*parts, name.name][0]) for name in node.names)


def test_the_manual_lists_every_package():
    assert sorted(ORDER) == sorted({path.parts[0] for path in FILES})


def test_a_package_imports_only_from_those_above_it():
    upwards = [f"{path} imports {to}" for path, to in own_imports() if ORDER.index(to) > ORDER.index(path.parts[0])]
    assert upwards == []


def test_the_agents_archive_needs_only_itself_and_the_standard_library():
    assert list(IN_THE_ARCHIVE) == ORDER[: len(IN_THE_ARCHIVE)]
    imported = [(path, name.name) for path, node in nodes(ast.Import) for name in node.names]
    imported += [(path, node.module) for path, node in nodes(ast.ImportFrom) if not node.level]
    needed = {name.partition(".")[0] for path, name in imported if path.parts[0] in IN_THE_ARCHIVE}
    assert needed - sys.stdlib_module_names == set()


def test_the_tests_for_real_gpus_need_only_pytest_and_python_3_10():
    """The rest of the library needs Ansible, which a Python without its site packages lacks, and these newer names."""
    program = [
        "import datetime, sys, types, typing, unittest.mock",
        "older_typing = sys.modules['typing'] = types.SimpleNamespace(**vars(typing))",
        "del datetime.UTC, older_typing.NotRequired, older_typing.Unpack",
        "sys.modules['pytest'] = unittest.mock.MagicMock()",
        *(f"import tests.gpu.{path.stem}" for path in ROOT.glob("tests/gpu/*.py")),
    ]
    environment = {"PATH": "", "PYTHONPATH": f"{ROOT}:{ROOT}/playbooks/collections"}
    done = subprocess.run([sys.executable, "-Sc", "\n".join(program)], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_no_class_name_has_two_meanings():
    names = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_line_has_one_assignment():
    def is_a_tuple(value):
        return is_a_tuple(value.body) if isinstance(value, ast.IfExp) else isinstance(value, ast.Tuple)

    def has_several(node):
        return len(node.targets) > 1 or (isinstance(node.targets[0], ast.Tuple) and is_a_tuple(node.value))

    assert [f"{path}:{node.lineno}" for path, node in nodes(ast.Assign) if has_several(node)] == []


def test_only_the_tools_package_tests_for_a_tools_name():
    def names_a_tool(node):
        return any(isinstance(part, ast.Constant) and part.value in TOOLS for part in ast.walk(node))

    assert [str(path) for path, node in nodes(ast.Compare) if path.parts[0] != "_tools" and names_a_tool(node)] == []
