"""The HTTPS endpoint that the real API server calls: the kubelet's logs, and the webhooks."""

import base64
import json
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .webhooks import review


class TlsServer(ThreadingHTTPServer):
    def __init__(self, certificate, key, handler):
        super().__init__(("127.0.0.1", 0), handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"https://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on their own idle connections."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, status, body, content_type="text/plain"):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Endpoint(TlsServer):
    def __init__(self, certificate, key, read_log, report_crash):
        super().__init__(certificate, key, _Handler)
        self.read_log = read_log
        self.webhooks = {}  # by name; one that is missing does not answer
        self._certificate = certificate
        self._report_crash = report_crash

    def register(self, name, webhook, group, resources, operations):
        """Return the configuration that sends these requests to the function."""
        self.webhooks[name] = webhook
        client = {"url": f"{self.url}/{name}", "caBundle": base64.b64encode(self._certificate.read_bytes()).decode()}
        rule = {"apiGroups": [group], "apiVersions": ["v1"], "operations": operations, "resources": resources}
        hook = {"name": name, "clientConfig": client, "rules": [rule], "sideEffects": "None"}
        hook["admissionReviewVersions"] = ["v1"]
        return {"kind": "MutatingWebhookConfiguration", "metadata": {"name": name}, "webhooks": [hook]}

    def handle_error(self, request, client_address):
        if not isinstance(error := sys.exception(), OSError):
            self._report_crash(error)


class _Handler(Handler):
    def do_GET(self):
        url = urlsplit(self.path)
        _, _, namespace, pod, container = url.path.split("/")
        self.answer(*self.server.read_log(namespace, pod, container, dict(parse_qsl(url.query))))

    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        webhook = self.server.webhooks.get(urlsplit(self.path).path.lstrip("/"))
        if not webhook:
            self.close_connection = True
            return
        response, patch = review(webhook, question)
        response["uid"] = question["request"]["uid"]
        if patch:
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        answer = {"apiVersion": question["apiVersion"], "kind": question["kind"], "response": response}
        self.answer(200, json.dumps(answer).encode(), "application/json")
