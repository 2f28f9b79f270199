"""Work out the credentials before any request is sent, and refuse those that a library would fail on and quote."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .._common.objects import Object
from .._findings.finding import FindingsError
from .._protocol import urls
from . import login_plugin
from .kubeconfig import FILE_FIELDS, Context, refusal
from .login_plugin import Issued

_FILE_OPTIONS = ("ca_cert", "client_cert", "client_key")
_CERTIFICATE_FIELDS = ("client-certificate", "client-certificate-data")


@dataclass
class Credentials:
    options: Object  # for kubernetes.core
    server: str = "the API server"  # fit to show
    headers: list[tuple[str, str]] = field(default_factory=list)  # those that kubernetes.core has no option for
    secrets: list[str] = field(default_factory=list)  # to hide if the server or a gateway repeats them
    expires: float | None = None
    anonymous: bool = False


def prepare(options: Mapping[str, Any], context: Context | None, ask_provider: Callable[[], Issued]) -> Credentials:
    """Check kubernetes.core's options and the kubeconfig's context, if one is used, and run its login plugin."""
    credentials = Credentials(dict(options))
    checked = credentials.options
    for name in _FILE_OPTIONS:
        if name in checked:
            _check_file(checked[name], f"the option {name}")
    if "api_key" in checked:
        checked["api_key"] = _token(checked["api_key"], "api_key or K8S_AUTH_API_KEY")
        credentials.secrets.append(checked["api_key"])
    if "host" in checked:
        checked["host"] = _url(checked["host"], "host or K8S_AUTH_HOST")
        credentials.server = urls.host_of(checked["host"])
    if context:
        _add_context(credentials, context, ask_provider)
    if "proxy" in checked:
        _add_proxy(credentials)
    return credentials


def _add_context(credentials: Credentials, context: Context, ask_provider: Callable[[], Issued]) -> None:
    """Give kubernetes.core a kubeconfig of one context, whose user needs no plugin and no token file."""
    options = credentials.options
    cluster = dict(context.cluster)
    if "host" not in options:
        cluster["server"] = _url(cluster.get("server"), "the kubeconfig's server")
        credentials.server = urls.host_of(cluster["server"])
    if cluster.get("proxy-url"):  # older Python clients ignore it
        options.setdefault("proxy", cluster["proxy-url"])
    issued = _log_in(context, ask_provider, "api_key" in options)
    user = {name: value for name, value in context.user.items() if name not in ("exec", "auth-provider", "tokenFile")}
    user |= issued.user
    if user.get("token"):
        user["token"] = _token(user["token"], "the kubeconfig or its login plugin")
    if str(cluster.get("server")).startswith("https"):  # otherwise the client reads no certificate
        _check_certificates(cluster, "cluster")
        _check_certificates(user, "user")
    _add_impersonation(credentials, user)

    credentials.secrets += [str(user[name]) for name in ("token", "password") if user.get(name)]
    credentials.expires = issued.expires
    has_login = any(map(user.get, ("token", "password", *_CERTIFICATE_FIELDS)))
    credentials.anonymous = not (has_login or "api_key" in options or "client_cert" in options)
    options["context"] = context.name
    options["kubeconfig"] = {
        "contexts": [{"name": context.name, "context": {"cluster": "cluster", "user": "user"}}],
        "clusters": [{"name": "cluster", "cluster": cluster}],
        "users": [{"name": "user", "user": user}],
    }


def _log_in(context: Context, ask_provider: Callable[[], Issued], has_api_key: bool) -> Issued:
    """Return the credentials that the user's entry only points to: in a file, or from a plugin."""
    user = context.user
    if user.get("auth-provider") and not user.get("exec"):
        plugin = ask_provider
    elif user.get("token"):
        return Issued({}, None)
    elif user.get("tokenFile"):
        _check_file(user["tokenFile"], "the kubeconfig's tokenFile")
        text = Path(user["tokenFile"]).read_text(encoding="utf-8", errors="replace")
        return Issued({"token": _token(text, "the kubeconfig's tokenFile")}, None)
    elif user.get("exec"):
        plugin = partial(login_plugin.run, context)
    else:
        return Issued({}, None)
    try:
        return plugin()
    except FindingsError:
        if has_api_key or any(map(user.get, ("password", *_CERTIFICATE_FIELDS))):
            return Issued({}, None)  # kubectl would use these too
        raise


def _add_impersonation(credentials: Credentials, user: Object) -> None:
    """Act as whom the kubeconfig says, which the Python client does not. As with kubectl, an option outranks it."""
    groups = user.get("as-groups") or []
    extra = user.get("as-user-extra") or {}
    if not isinstance(extra, dict) or not all(isinstance(values, list) for values in (groups, *extra.values())):
        fix = "Make as-groups a list, and as-user-extra a mapping of lists."
        raise refusal("the kubeconfig's as-groups or as-user-extra has the wrong type", fix)
    if user.get("as"):
        credentials.options.setdefault("impersonate_user", str(user["as"]))
    if groups:
        credentials.options.setdefault("impersonate_groups", list(map(str, groups)))
    if user.get("as-uid"):
        credentials.headers.append(("Impersonate-Uid", str(user["as-uid"])))
    for key, values in extra.items():
        credentials.headers += [(f"Impersonate-Extra-{quote(key, safe='')}", str(value)) for value in values]
    if (groups or credentials.headers) and "impersonate_user" not in credentials.options:
        problem = "the kubeconfig's user has as-groups, as-uid or as-user-extra without as"
        raise refusal(problem, "Name the user to impersonate in the kubeconfig's as, or remove those fields.")


def _add_proxy(credentials: Credentials) -> None:
    """Send the login in the proxy's URL as kubectl does. The Python client leaves it out."""
    options = credentials.options
    options["proxy"] = _url(options["proxy"], "proxy, K8S_AUTH_PROXY or the kubeconfig's proxy-url")
    login = urls.login_of(options["proxy"])
    headers = options.get("proxy_headers") or {}
    if login and options["proxy"].startswith("http") and not headers.get("proxy_basic_auth"):
        options["proxy_headers"] = {**headers, "proxy_basic_auth": login}
    for sent in map(options.get("proxy_headers", {}).get, ("proxy_basic_auth", "basic_auth")):
        if sent:
            credentials.secrets += [sent.partition(":")[2], base64.b64encode(sent.encode()).decode()]


def _token(value: object, place: str) -> str:
    token = str(value).strip() if isinstance(value, (str, int)) else ""
    if not (token and token.isascii() and token.isprintable()):
        problem = f"the token from {place} is empty, or is not one line of ASCII text"
        raise refusal(problem, "Copy the token again, without line breaks inside it.")
    return token


def _url(value: object, place: str) -> str:
    url = value.strip() if isinstance(value, str) else ""
    if not urls.is_well_formed(url):
        raise refusal(f"{place} is not a valid URL", f"Correct that URL. In a password, {urls.ESCAPES}.")
    return urls.with_escaped_login(url)


def _check_file(path: object, place: str) -> None:
    """Refuse without showing the path, which may be the key or the token itself."""
    if not (isinstance(path, str) and os.path.isfile(path) and os.access(path, os.R_OK)):
        raise refusal(f"{place} names no file that can be read", "Give the path of the file, and not its content.")


def _check_certificates(entry: Object, kind: str) -> None:
    for name in FILE_FIELDS[kind]:
        if entry.get(f"{name}-data"):
            try:
                base64.b64decode(entry[f"{name}-data"])
            except (TypeError, ValueError):
                fix = "Fetch the kubeconfig again, or put the Base64 of the whole PEM file in that field."
                raise refusal(f"the kubeconfig's {name}-data is not Base64", fix) from None
        elif entry.get(name):
            _check_file(entry[name], f"the kubeconfig's {name}")
