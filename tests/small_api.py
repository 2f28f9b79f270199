"""An API server on loopback that is just enough to log in to, for tests that need no cluster."""

import json
import os
import threading
from contextlib import contextmanager
from email.message import Message
from http.server import ThreadingHTTPServer
from typing import NamedTuple

import pytest
from kubernetes.client import Configuration

from tests.lab.endpoint import Handler

_DISCOVERY = {
    "/version": {"major": "1", "minor": "33"},
    "/api": {"kind": "APIVersions", "versions": ["v1"]},
    "/apis": {"kind": "APIGroupList", "groups": []},
}


class SmallApi(ThreadingHTTPServer):
    """`respond(request)` returns a status and a JSON body, or None for the usual answer. It serves as a proxy too."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Request)
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self.requests = []
        self.respond = lambda request: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def kubeconfig(self, user, **cluster):
        return {
            "current-context": "small",
            "contexts": [{"name": "small", "context": {"cluster": "small", "user": "someone", "namespace": "gpus"}}],
            "clusters": [{"name": "small", "cluster": {"server": self.url, **cluster}}],
            "users": [{"name": "someone", "user": user}],
        }

    def sent(self, header):
        """The different values that requests had in a header, in order."""
        return list(dict.fromkeys(request.headers.get(header) for request in self.requests))


class _Request(Handler):
    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.path = self.path.removeprefix(self.server.url)
        self.server.requests.append(_Seen(self.command, self.path, self.headers, self.body))
        usual = (200, _DISCOVERY[self.path]) if self.path in _DISCOVERY else (404, {"message": "not found"})
        status, body = self.server.respond(self.server.requests[-1]) or usual
        self.answer(status, json.dumps(body).encode(), "application/json")

    do_GET = do_POST = serve


class _Seen(NamedTuple):
    method: str
    path: str
    headers: Message
    body: str


@contextmanager
def only_small_api():
    """Serve a SmallApi, with no proxy from the environment and nothing left of an earlier login in this process."""
    with pytest.MonkeyPatch.context() as patch, SmallApi() as server:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        Configuration.set_default(None)
        yield server
        Configuration.set_default(None)
