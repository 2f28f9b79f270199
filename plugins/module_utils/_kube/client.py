"""The one interface to Kubernetes: plain data in and out, a timeout on every request."""

from __future__ import annotations

import getpass
import json
import math
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from .._common.exceptions import network_reason
from .._common.objects import Object, dig
from .._common.scrubbing import secret_values
from .._findings.finding import Finding, FindingsError, finding
from .._findings.log_patterns.signatures import WEBHOOK_DOWN
from .._findings.subject import CLUSTER
from .._protocol.sanitize import without_secrets
from . import connection, kinds
from .kinds import Kind

FALLBACK_NAMESPACE = "gpuproof"
TIMEOUT = (5, 30)  # to connect, to read
PAGE = 500
RETRY_PAUSES = (0.5, 1, 2)
LIST_RESTARTS = 3
_MERGE_PATCH = "application/merge-patch+json"
_YAML = "application/yaml"
_METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


class ApiError(Exception):
    def __init__(self, request: str, status: int, message: str, resource: str = "") -> None:
        super().__init__(f"{request}: {message}")
        self.status = status  # 0 when there was no answer
        self.message = message
        self.resource = resource  # what the server says that the error is about, such as "namespaces"

    @property
    def transient(self) -> bool:
        return self.status in (0, 410, 429) or self.status >= 500

    @property
    def is_namespace_missing(self) -> bool:
        """Whether a create was refused for its namespace. Any other 404 of a create means that the kind is unknown."""
        return self.status == 404 and self.resource == "namespaces"

    def finding(self) -> Finding:
        if self.status == 401:
            return finding("cluster-unauthorized", CLUSTER, evidence=[str(self)])
        if WEBHOOK_DOWN in self.message:
            return finding("webhook-unreachable", CLUSTER, evidence=[str(self)])
        return finding("cluster-unreachable" if self.transient else "request-refused", CLUSTER, evidence=[str(self)])


@contextmanager
def tolerating(*statuses: int) -> Iterator[None]:
    """Skip the rest of the block if the server answers with one of these."""
    try:
        yield
    except ApiError as error:
        if error.status not in statuses:
            raise


def _write_query(dry_run: bool) -> Object:
    # Without strict validation, a misspelt field is dropped with only a warning.
    return {"fieldValidation": "Strict", "fieldManager": "gpuproof", **({"dryRun": "All"} if dry_run else {})}


class Cluster:
    def __init__(self, params: Mapping[str, Any]) -> None:
        self._auth = connection.auth_options(params)
        self._login_lock = threading.RLock()
        self._login_failure = ""
        self._expires: float | None = None
        self.reconnect()

    @property
    def server(self) -> str:
        """The API server's address."""
        return str(self._client.configuration.host)

    def reconnect(self) -> None:
        """Read the credentials again, which picks up a renewed token."""
        with self._login_lock:
            try:
                self._client, credentials = connection.log_in(self._auth)
                self._secrets = credentials.secrets
                self._expires = credentials.expires
                self._login_failure = ""
            except FindingsError as stop:
                self._login_failure = str(stop)
                raise
            finally:
                # Halfway to the expiry, which leaves time for more tries if the plugin fails or repeats its token.
                now = time.time()
                self._renew_at = now + max(1, (self._expires - now) / 2) if self._expires else math.inf

    def _renew_if_due(self) -> None:
        """Replace a login plugin's credentials before they expire. If that fails, the old ones stay in use."""
        with self._login_lock, suppress(FindingsError):
            if time.time() >= self._renew_at:
                self.reconnect()

    def may_recover(self, error: ApiError) -> bool:
        """Return whether to try again later. An expired token is read again first."""
        if error.status == 401:
            with suppress(FindingsError):
                self.reconnect()
        return error.transient or error.status == 401

    @cached_property
    def user(self) -> str:
        """Who the cluster takes us for or, before Kubernetes 1.28, the local user."""
        with tolerating(403, 404):
            review = self.create(
                kinds.SELF_REVIEW, {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
            )
            return str(dig(review, "status", "userInfo", "username"))
        return getpass.getuser()

    @cached_property
    def default_namespace(self) -> str:
        namespace = connection.context_namespace(self._auth)
        if not namespace and self.user.startswith("system:serviceaccount:"):
            return self.user.split(":")[2]
        return namespace or FALLBACK_NAMESPACE

    def get(self, kind: Kind, namespace: str | None, name: str, metadata_only: bool = False) -> Object | None:
        headers = {"Accept": _METADATA_ONLY} if metadata_only else {}
        with tolerating(404):
            return self._json("get", kind.path(namespace, name), headers=headers)
        return None

    def each(self, kind: Kind, namespace: str | None = None, **selectors: str) -> Iterator[Object]:
        """List a page at a time, so that a large cluster is never in memory whole.

        The server answers 410 once it has forgotten the list that a page belongs to. The list then starts again,
        and skips the objects that it has given already.
        """
        given: set[tuple[str, str]] = set()
        for restarts_left in range(LIST_RESTARTS, -1, -1):
            try:
                for item in self._pages(kind, namespace, selectors):
                    key = (dig(item, "metadata", "namespace"), dig(item, "metadata", "name"))
                    if key not in given:
                        given.add(key)
                        yield item
                return
            except ApiError as error:
                if error.status != 410 or not restarts_left:
                    raise

    def _pages(self, kind: Kind, namespace: str | None, selectors: Mapping[str, str]) -> Iterator[Object]:
        """Yield the objects of each page of one list."""
        query: dict[str, Any] = {"limit": PAGE, **selectors}
        while True:
            page = self._json("get", kind.path(namespace), query)
            # The items of a built-in kind's list do not say what they are.
            identity = {"apiVersion": page.get("apiVersion"), "kind": page.get("kind", "").removesuffix("List")}
            yield from (identity | item for item in page.get("items") or [])
            query["continue"] = dig(page, "metadata", "continue")
            if not query["continue"]:
                return

    def find(self, kind: Kind, namespace: str | None = None, **selectors: str) -> list[Object]:
        """List a small collection. A kind that the cluster does not have has no objects."""
        with tolerating(404):
            return list(self.each(kind, namespace, **selectors))
        return []

    def create(self, kind: Kind, body: Object, dry_run: bool = False) -> Object:
        query = _write_query(dry_run)
        path = kind.path(dig(body, "metadata", "namespace"))
        if kind != kinds.CLAIM_TEMPLATE:
            return self._json("post", path, query, body)
        # The server keeps a driver's parameters byte for byte, and a patch respells them, which it then refuses as a
        # change of the claim's spec. What arrives as YAML is kept in the server's own spelling.
        answer: Object = json.loads(self._request("post", path, query, json.dumps(body), content_type=_YAML))
        return answer

    def annotate(self, kind: Kind, item: Object, annotations: dict[str, str]) -> Object:
        return self.patch(kind, item, {"metadata": {"annotations": annotations}})

    def patch(self, kind: Kind, item: Object, changes: Object, dry_run: bool = False, subresource: str = "") -> Object:
        """Merge changes into exactly this object, and never into a newer one of its name."""
        metadata = item["metadata"]
        body = {**changes, "metadata": {**changes.get("metadata", {}), "uid": metadata["uid"]}}
        path = kind.path(metadata.get("namespace"), metadata["name"]) + (f"/{subresource}" if subresource else "")
        query = _write_query(dry_run)
        answer: Object = json.loads(self._request("patch", path, query, body, content_type=_MERGE_PATCH))
        return answer

    def delete(self, kind: Kind, item: Object, dry_run: bool = False) -> None:
        """Delete exactly this object, and never a newer one of its name."""
        metadata = item["metadata"]
        options: Object = {"preconditions": {"uid": metadata["uid"]}, "propagationPolicy": "Background"}
        if dry_run:
            options["dryRun"] = ["All"]  # with a body, the server ignores the query's options
        with tolerating(404, 409):
            self._request("delete", kind.path(metadata["namespace"], metadata["name"]), body=options)

    def log(self, pod: Object, container: str, **query: Any) -> str:
        path = kinds.POD.path(pod["metadata"]["namespace"], pod["metadata"]["name"]) + "/log"
        return self._request("get", path, {"container": container, **query}).decode(errors="replace")

    def may(self, verb: str, group: str, resource: str, namespace: str | None) -> bool:
        plural, _, subresource = resource.partition("/")
        attributes = {
            "verb": verb,
            "group": group,
            "resource": plural,
            "subresource": subresource,
            "namespace": namespace,
        }
        review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview"}
        answer = self.create(kinds.ACCESS_REVIEW, {**review, "spec": {"resourceAttributes": attributes}})
        return bool(dig(answer, "status", "allowed"))

    def version(self) -> str:
        return str(self._json("get", "/version")["gitVersion"])

    def serves(self, kind: Kind) -> bool:
        """Return whether the cluster has this kind. Asking takes no rights."""
        with tolerating(404):
            resources = self._json("get", kind.path().rpartition("/")[0])["resources"]
            return any(resource["name"] == kind.plural for resource in resources)
        return False

    def _json(
        self,
        method: str,
        path: str,
        query: Object | None = None,
        body: Object | None = None,
        headers: Object | None = None,
    ) -> Object:
        answer: Object = json.loads(self._request(method, path, query, body, header_params=headers or {}))
        return answer

    def _request(
        self, method: str, path: str, query: Object | None = None, body: Object | str | None = None, **extra: Any
    ) -> bytes:
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return self._send(method, path, query or {}, body, extra)
            except ApiError as error:
                pause = next(pauses, None)
                # A write that got no clear answer may have happened, so only a 429 repeats it.
                repeatable = error.status == 429 or (error.transient and method == "get")
                if pause is None or not repeatable or error.status == 410:  # an expired page stays expired
                    raise
                time.sleep(pause)

    def _send(self, method: str, path: str, query: Object, body: Object | str | None, extra: Object) -> bytes:
        from kubernetes.client.rest import ApiException
        from urllib3.exceptions import HTTPError

        request = f"{method.upper()} {path}"
        self._renew_if_due()
        try:
            response = self._client.request(
                method, path, body, query_params=list(query.items()), serialize=False, _request_timeout=TIMEOUT, **extra
            )
            return bytes(response.data)
        except ApiException as error:
            if not error.status:
                raise ApiError(request, 0, network_reason(error)) from None
            # A refusal quotes the values that it is about.
            message = connection.server_message(error, [*self._secrets, *secret_values(body)])
            if error.status == 401 and self._login_failure:
                message += f". Logging in again failed: {self._login_failure}"
            raise ApiError(request, error.status, message, connection.refused_resource(error)) from None
        except (HTTPError, OSError) as error:
            raise ApiError(request, 0, without_secrets(network_reason(error), self._secrets)) from None
