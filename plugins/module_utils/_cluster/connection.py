"""Log in as kubernetes.core does. It promises no stable Python API, so only this file imports it."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC

from .._findings.model import Stop, finding

CONNECT_SECONDS = 8


def auth_spec() -> dict[str, Any]:
    spec: dict[str, Any] = deepcopy(AUTH_ARG_SPEC)
    return spec


def auth_options(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: params[name] for name in AUTH_ARG_SPEC if params.get(name) not in (None, "")}


def connect(auth: Mapping[str, Any]) -> Any:
    """Return a dynamic client that has been seen to work, or raise Stop within seconds."""
    try:
        # Imported late: the library reads KUBECONFIG on import, and a task's environment may set it.
        import kubernetes  # noqa: F401
        from ansible_collections.kubernetes.core.plugins.module_utils.k8s.client import get_api_client
    except ImportError as error:
        raise Stop(finding("library-missing", "controller", evidence=[str(error)])) from error

    outcome: dict[str, Any] = {}

    def attempt() -> None:
        try:
            client = get_api_client(**auth).client
            client.request("get", "/api", serialize=False, _request_timeout=CONNECT_SECONDS).read()
            outcome["client"] = client
        except Exception as error:
            outcome["error"] = error

    # kubernetes.core's discovery has no timeout, so it runs where it can be abandoned.
    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(CONNECT_SECONDS)
    if "client" in outcome:
        return outcome["client"]
    raise _explained(outcome.get("error"))


def context_namespace(auth: Mapping[str, Any]) -> str | None:
    """The namespace of the kubeconfig's context, if a kubeconfig is what logs us in."""
    from kubernetes.config import ConfigException, incluster_config, kube_config

    def option(name: str) -> Any:
        return auth.get(name) or os.environ.get(f"K8S_AUTH_{name.upper()}")

    source, wanted = option("kubeconfig"), option("context")
    direct = option("host") and any(map(option, ("api_key", "password", "client_cert")))
    in_a_pod = "KUBERNETES_SERVICE_HOST" in os.environ and os.path.exists(incluster_config.SERVICE_TOKEN_FILENAME)
    if direct or (in_a_pod and not source and not wanted):
        return None
    try:
        if isinstance(source, dict):
            loader = kube_config.KubeConfigLoader(source)
            contexts, current = loader.list_contexts(), loader.current_context
        else:
            contexts, current = kube_config.list_kube_config_contexts(source)
    except ConfigException:
        return None
    context = next((context for context in contexts if context["name"] == wanted), current)
    namespace: str | None = context["context"].get("namespace")
    return namespace


def _explained(error: Exception | None) -> Stop:
    from urllib3.exceptions import HTTPError

    status = getattr(error, "status", None)
    if error is None:
        return Stop(finding("cluster-unreachable", "cluster", f"The API server did not answer in {CONNECT_SECONDS} s."))
    if status in (401, 403):
        return Stop(finding("cluster-unauthorized", "cluster", evidence=[f"HTTP {status}"]))
    if status is not None:
        reason = getattr(error, "reason", "")
        return Stop(finding("cluster-unreachable", "cluster", evidence=[f"HTTP {status}: {reason}"]))
    if isinstance(error, (HTTPError, ConnectionError)):
        return Stop(finding("cluster-unreachable", "cluster", evidence=[str(error)]))
    # A YAML error quotes the kubeconfig's lines, and those hold credentials.
    detail = "the kubeconfig is not valid YAML" if type(error).__module__.startswith("yaml") else str(error)
    return Stop(finding("cluster-not-configured", "cluster", evidence=[detail]))
