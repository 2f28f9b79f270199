"""What the action plugins that talk to a cluster share."""

from __future__ import annotations

import contextlib
import gc
import os
import tempfile
from typing import Any

from ansible import constants

from ..module_utils._common.objects import Object
from ..module_utils._kube.connection import auth_spec
from ..module_utils._settings.argspec import argument_spec
from ._action import ControllerAction

# The client is slow to import. Ansible loads a plugin before it forks for the task, so this way a playbook pays once.
with contextlib.suppress(ImportError):  # the login reports that
    import ansible_collections.kubernetes.core.plugins.module_utils.k8s.client  # noqa: F401
# What has been imported lasts as long as the playbook. Searching it for garbage after each fork, and once more at the
# exit, would take a tenth of the playbook's CPU time.
gc.freeze()


class ClusterAction(ControllerAction):
    def cluster_options(self, module: str, **own_options: Any) -> Object:
        """Take options and credentials as a module would."""
        args = self.options({**argument_spec(module), **auth_spec(), **own_options}, module)
        # A module would get the task's environment, K8S_AUTH_* among it. This process serves one task only.
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        os.environ.update({name: str(value) for name, value in environment.items()})
        # The client puts a kubeconfig's private key in a temporary file, and removes it in an exit handler that a
        # task's process never runs. Ansible removes its own temporary folder.
        tempfile.tempdir = constants.DEFAULT_LOCAL_TMP
        return args
