import subprocess

import pytest

from tests.helpers import ROOT
from tests.packaging import sanity


@pytest.fixture(scope="session")
def tarball(tmp_path_factory):
    return sanity.build(tmp_path_factory.mktemp("build"))


@pytest.fixture(scope="session")
def commit(tmp_path_factory):
    """Turns a folder into the one commit of a new repository, and gives its URL."""

    def url_of(folder):
        repository = tmp_path_factory.mktemp("repository") / "gpuproof.git"
        subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
        settings = ("user.name=test", "user.email=test@example.com", "commit.gpgsign=false")
        git = ["git", f"--git-dir={repository}", f"--work-tree={folder}", *(w for s in settings for w in ("-c", s))]
        for words in (["add", "--all"], ["commit", "--quiet", "--no-verify", "--message=Test"]):
            subprocess.run([*git, *words], cwd=folder, check=True)
        return repository.as_uri()

    return url_of


@pytest.fixture(scope="session")
def repository(commit):
    """The working tree, changes that are not committed yet included."""
    return commit(ROOT)
