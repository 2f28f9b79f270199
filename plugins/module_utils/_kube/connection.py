"""Log in as kubernetes.core does. It promises no stable Python API, so only this file imports it."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from copy import deepcopy
from http.client import responses
from typing import Any, TypeVar

from ansible_collections.kubernetes.core.plugins.module_utils.args_common import (
    AUTH_ARG_MAP,
    AUTH_ARG_SPEC,
    AUTH_PROXY_HEADERS_SPEC,
)

from .._common.exceptions import described, last_frames, network_reason
from .._common.objects import Object, dig
from .._findings.finding import FindingsError, finding
from .._findings.subject import CLUSTER, CONTROLLER
from .._protocol import urls
from .._protocol.sanitize import without_secrets
from . import kubeconfig, login_plugin
from .credentials import Credentials, prepare
from .login_plugin import Issued

CONNECT_SECONDS = 8
# The client renews an auth-provider's token once it has less than this left.
_PROVIDER_TOKEN_SECONDS = 300

T = TypeVar("T")


def auth_spec() -> dict[str, Any]:
    spec: dict[str, Any] = deepcopy(AUTH_ARG_SPEC)
    return spec


def auth_options(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: params[name] for name in AUTH_ARG_SPEC if params.get(name) not in (None, "")}


def connect(auth: Mapping[str, Any]) -> Any:
    """Return a dynamic client that has been seen to work, or raise FindingsError."""
    return log_in(auth)[0]


def log_in(auth: Mapping[str, Any]) -> tuple[Any, Credentials]:
    """Return a dynamic client that has been seen to work, and its credentials. Otherwise raise FindingsError."""
    try:
        import kubernetes  # noqa: F401
        from ansible_collections.kubernetes.core.plugins.module_utils.k8s.client import get_api_client, unique_string
    except ImportError as error:
        raise FindingsError(finding("library-missing", CONTROLLER, evidence=[str(error)])) from error

    options = _with_environment(auth)
    context = _context(options)
    credentials = prepare(options, context, lambda: _ask_provider(options, context))

    def first_request() -> Any:
        client = get_api_client(**credentials.options).client
        # kubernetes.core hands out the same client again for the same credentials.
        present = [(str(name), value) for name, value in client.client.default_headers.items()]
        for name, value in credentials.headers:
            if (name, value) not in present:
                client.client.set_default_header(unique_string(name), value)
        client.request("get", "/api", serialize=False, _request_timeout=CONNECT_SECONDS).read()
        return client

    try:
        return _within(CONNECT_SECONDS, first_request), credentials
    except Exception as error:
        raise _explained(error, credentials) from None


def context_namespace(auth: Mapping[str, Any]) -> str | None:
    """Return the namespace of the kubeconfig's context, if a kubeconfig is what logs us in."""
    context = _context(_with_environment(auth))
    return context.namespace if context else None


def server_message(error: Any, secrets: list[str]) -> str:
    """Return the reason that an answer of the API server gives, without the secrets that it may repeat."""
    try:
        return without_secrets(str(json.loads(error.body)["message"]), secrets)
    except (AttributeError, TypeError, ValueError, KeyError):
        return f"HTTP {error.status} {responses.get(error.status, '')}".strip()


def refused_resource(error: Any) -> str:
    """Return the resource that an answer of the API server is about. A proxy's answer names none."""
    try:
        return str(json.loads(error.body)["details"]["kind"])
    except (AttributeError, TypeError, ValueError, KeyError):
        return ""


def _with_environment(auth: Mapping[str, Any]) -> Object:
    """Fill the options that were not given from the K8S_AUTH_* variables, as kubernetes.core would."""
    aliases = {name: alias for alias, name in AUTH_ARG_MAP.items()}
    options: Object = {}
    for name, spec in AUTH_ARG_SPEC.items():
        text = _variable(name) or _variable(aliases.get(name, name))
        if name == "proxy_headers":
            options[name] = {key: _variable(f"{name}_{key}") for key in AUTH_PROXY_HEADERS_SPEC}
        elif text and spec.get("type") == "bool":
            options[name] = text.lower() not in ("0", "false", "no")
        elif text and spec.get("type") == "list":
            options[name] = list(filter(None, text.split(",")))
        elif text:
            options[name] = text
    return options | dict(auth)


def _variable(name: str) -> str | None:
    return os.environ.get(f"K8S_AUTH_{name.upper()}")


def _context(options: Object) -> kubeconfig.Context | None:
    """Read the kubeconfig's context, unless kubernetes.core would use the options alone or a pod's service account."""
    logins = (("api_key",), ("username", "password"), ("client_cert", "client_key"))
    if options.get("host") and any(all(map(options.get, names)) for names in logins):
        return None
    if not options.get("kubeconfig") and not options.get("context") and _in_a_pod():
        return None
    return kubeconfig.read_context(_kubeconfig_source(options), options.get("context"))


def _kubeconfig_source(options: Object) -> Any:
    return options.get("kubeconfig") or os.environ.get("KUBECONFIG") or "~/.kube/config"


def _in_a_pod() -> bool:
    from kubernetes.client import Configuration
    from kubernetes.config import ConfigException, load_incluster_config

    try:
        load_incluster_config(Configuration())
    except ConfigException:
        return False
    return True


def _ask_provider(options: Object, context: kubeconfig.Context | None) -> Issued:
    """Get a token from the user's auth-provider, the older kind of login plugin, which is part of the client."""
    from kubernetes.client import Configuration
    from kubernetes.config import load_kube_config, load_kube_config_from_dict

    source = _kubeconfig_source(options)
    load = load_kube_config_from_dict if isinstance(source, dict) else load_kube_config
    configuration = Configuration()
    provider = dig(context and context.user, "auth-provider", "name")
    name = provider if provider in ("oidc", "gcp", "azure") else "(auth-provider)"
    seconds = login_plugin.PLUGIN_SECONDS
    try:
        _within(seconds, lambda: load(source, options.get("context"), configuration, options.get("persist_config")))
    except TimeoutError:
        raise login_plugin.failure(name, f"did not finish in {seconds} s") from None
    except Exception as error:
        raise login_plugin.failure(name, f"failed with {described(error)}") from None
    header = next(iter(configuration.api_key.values()), "")
    if not header.startswith("Bearer "):
        raise login_plugin.failure(name, "gave no token")
    return Issued({"token": header.removeprefix("Bearer ")}, time.time() + _PROVIDER_TOKEN_SECONDS)


def _within(seconds: float, work: Callable[[], T]) -> T:
    """Do work that has no time limit of its own in a thread, which is abandoned with a TimeoutError."""
    future: Future[T] = Future()

    def attempt() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return future.result(seconds)


def _explained(error: Exception, credentials: Credentials) -> FindingsError:
    """Turn the first request's failure into a finding. No library's message is quoted: it may hold a credential."""
    from urllib3.exceptions import HTTPError, LocationValueError

    status = getattr(error, "status", None)
    if isinstance(error, TimeoutError):
        summary = f"The API server did not answer in {CONNECT_SECONDS} s."
        return FindingsError(finding("cluster-unreachable", CLUSTER, summary, [f"no answer from {credentials.server}"]))
    if status:
        return _refused(status, server_message(error, credentials.secrets), credentials)
    if isinstance(error, LocationValueError):
        fix = f"Correct HTTPS_PROXY, HTTP_PROXY or the option proxy. In a password, {urls.ESCAPES}."
        return kubeconfig.refusal("the URL of the proxy or of the server cannot be used", fix)
    if status == 0 or isinstance(error, (HTTPError, ConnectionError)):
        reason = without_secrets(network_reason(error), credentials.secrets)
        return FindingsError(finding("cluster-unreachable", CLUSTER, evidence=[f"{credentials.server}: {reason}"]))
    evidence = [f"the Kubernetes client refused them with {described(error)}", *last_frames(error)[-1:]]
    return FindingsError(finding("cluster-not-configured", CLUSTER, evidence=evidence))


def _refused(status: int, message: str, credentials: Credentials) -> FindingsError:
    evidence = [message if message.startswith("HTTP ") else f"HTTP {status}: {message}"]
    if status not in (401, 403):
        return FindingsError(finding("cluster-unreachable", CLUSTER, evidence=evidence))
    fix = None
    if credentials.anonymous:
        evidence.append("the kubeconfig's context has no user with credentials, so none were sent")
        fix = "Log in, or name a context that has credentials in gpu_context."
    elif "cannot impersonate" in message:
        fix = "Get the right to impersonate, or remove the kubeconfig's as fields and the impersonate_* options."
    return FindingsError(finding("cluster-unauthorized", CLUSTER, evidence=evidence, fix=fix))
