"""Every Python that the tests start runs this. It saves CPU time, and changes no result.

Each playbook would compile the whole collection again, and parse it once more for every module that it packs. Here that
work is done once for each source text. Molecule and make bench run Ansible without any of this.
"""

import _imp
import atexit
import gc
import marshal
import os
import zipimport
from importlib.machinery import SourceFileLoader

_CACHE = os.environ.get("TUNING_CACHE")
_compile_zipped = zipimport._compile_source
_exec_module = SourceFileLoader.exec_module


def _once(kind, source, work):
    """Return what work() makes of the source, from the cache if any process has made it before."""
    from importlib.util import source_hash  # it differs between versions of Python

    digest = source_hash(source.encode() if isinstance(source, str) else source).hex()
    cached = os.path.join(_CACHE, f"{kind}-{digest}")
    if not os.path.exists(cached):
        made = marshal.dumps(work())
        draft = f"{cached}.{os.getpid()}-{id(work)}"  # another process or thread may be writing it too
        with open(draft, "wb") as file:
            file.write(made)
        os.replace(draft, cached)
    with open(cached, "rb") as file:
        return marshal.loads(file.read())


def _code(source, path, work):
    code = _once("code", source, work)
    _imp._fix_co_filename(code, path)
    return code


def _compile_zipped_once(path, source, *more):
    """Ansible sends each module as a zip file of sources, which Python would compile twice for every task."""
    return _code(source, path, lambda: _compile_zipped(path, source, *more))


def _tune_the_collection_loader(module):
    """It keeps no bytecode."""

    def compile_once(source, filename, *more, **options):
        return _code(source, filename, lambda: compile(source, filename, *more, **options))

    module.compile = compile_once


def _tune_the_metadata_reader(module):
    """The routing table of ansible.builtin is a large YAML file."""
    read = module._meta_yml_to_dict
    module._meta_yml_to_dict = lambda text, name: _once("metadata", text, lambda: read(text, name))


def _tune_the_module_packer(module):
    """It parses each file of module_utils only to find its imports, so give it a tree of just those."""
    import ast

    parse = module._compile_module_ast

    def imports_of(tree):
        imports = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
        # Ansible takes an import for optional unless it is at the top level.
        return "\n".join(("" if node in tree.body else "if True: ") + ast.unparse(node) for node in imports)

    def parse_imports(name, source):
        if ".module_utils." not in name:
            return parse(name, source)
        return ast.parse(_once("imports", source, lambda: imports_of(parse(name, source))))

    module._compile_module_ast = parse_imports


def _tune_dataclasses(module):
    """It writes each method as text and compiles that, for some 150 classes of a playbook."""

    def run_once_compiled(source, *scopes):
        exec(_once("code", source, lambda: compile(source, "<string>", "exec")), *scopes)

    module.exec = run_once_compiled


_TUNINGS = {
    "dataclasses": _tune_dataclasses,
    "ansible.utils.collection_loader._collection_finder": _tune_the_collection_loader,
    "ansible.utils.collection_loader._collection_meta": _tune_the_metadata_reader,
    "ansible.executor.module_common": _tune_the_module_packer,
}


def _exec_and_tune(loader, module):
    _exec_module(loader, module)
    if module.__name__ in _TUNINGS:
        _TUNINGS[module.__name__](module)


gc.set_threshold(200_000)  # by default, Ansible spends a tenth of its time looking for garbage
atexit.register(gc.freeze)  # and Python looks through every object once more as it ends
if _CACHE:
    zipimport._compile_source = _compile_zipped_once
    SourceFileLoader.exec_module = _exec_and_tune
