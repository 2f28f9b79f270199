"""A golden image that is built as a container disk."""

import json

import yaml
from ansible_collections.gpuproof.core.plugins.module_utils._operations.golden_image import write_build_context
from ansible_collections.gpuproof.core.plugins.module_utils._settings.validation import parse_options


def test_the_set_up_is_told_the_precision_that_needs_cublas(tmp_path):
    settings = parse_options("gpu_golden_image", {"tool": "builtin", "precision": "all", "build_dir": str(tmp_path)})

    write_build_context(settings, check_mode=False)

    files = yaml.safe_load((tmp_path / "seed/user-data").read_text())["write_files"]
    (config,) = [json.loads(file["content"]) for file in files if file["path"].endswith("agent.json")]
    assert config["precision"] == "all"
