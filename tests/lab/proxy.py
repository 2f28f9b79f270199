"""Stands in front of the lab's API server, and gives the answers of one that is overloaded or has expired a token."""

import requests

from .endpoint import Handler, TlsServer


class FlakyProxy(TlsServer):
    def __init__(self, plane):
        super().__init__(plane.certificate, plane.key, _Forwarder)
        self.plane = plane
        self.refusals = []
        self.expired = None

    def refuse(self, count, status):
        self.refusals = [status] * count


class _Forwarder(Handler):
    def forward(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Authorization") == f"Bearer {proxy.expired}":
            return self.answer(401, b"Unauthorized")
        if proxy.refusals:
            return self.answer(proxy.refusals.pop(), b"try again later")
        with requests.Session() as session:
            session.trust_env = False
            options = {"data": body, "headers": dict(self.headers), "verify": str(proxy.plane.certificate)}
            response = session.request(self.command, proxy.plane.url + self.path, **options)
        return self.answer(response.status_code, response.content, response.headers["Content-Type"])

    do_GET = do_POST = do_PATCH = do_DELETE = forward
