"""The HTTPS endpoint that the real API server calls: the kubelet's logs, and KubeVirt's webhook."""

import base64
import json
import ssl
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from .objects import at, merged

_STRATEGIES = ("Always", "RerunOnFailure", "Once", "Manual", "Halted")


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
    def __init__(self, certificate, key, read_log):
        super().__init__(certificate, key, _Handler)
        self.read_log = read_log
        self._certificate = certificate

    def webhook(self):
        client = {
            "url": f"{self.url}/admit",
            "caBundle": base64.b64encode(self._certificate.read_bytes()).decode(),
        }
        rule = {
            "apiGroups": ["kubevirt.io"],
            "apiVersions": ["v1"],
            "operations": ["CREATE"],
            "resources": ["virtualmachines"],
        }
        hook = {
            "name": "virtualmachine-validator.kubevirt.io",
            "clientConfig": client,
            "rules": [rule],
            "sideEffects": "None",
        }
        hook["admissionReviewVersions"] = ["v1"]
        return {"kind": "MutatingWebhookConfiguration", "metadata": {"name": "virt-api"}, "webhooks": [hook]}


class _Handler(Handler):
    def do_GET(self):
        url = urlsplit(self.path)
        _, _, namespace, pod, container = url.path.split("/")
        self.answer(*self.server.read_log(namespace, pod, container, dict(parse_qsl(url.query))))

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        vm = review["request"]["object"]
        response = {"uid": review["request"]["uid"], "allowed": True}
        if objection := _objection(vm["spec"]):
            response |= {"allowed": False, "status": {"code": 422, "message": objection}}
        else:
            patch = [{"op": "replace", "path": "/spec", "value": _with_defaults(vm["spec"])}]
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        answer = {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
        self.answer(200, json.dumps(answer).encode(), "application/json")


def _with_defaults(spec):
    firmware = {"uuid": str(uuid.uuid4()), "serial": str(uuid.uuid4())}
    return merged(
        {"template": {"spec": {"architecture": "amd64", "domain": {"firmware": firmware, "machine": {"type": "q35"}}}}},
        spec,
    )


def _objection(spec):
    """Mistakes that the schema lets through, and that KubeVirt's webhook does not."""
    instance = at(spec, "template.spec", {})
    volumes = [volume["name"] for volume in instance.get("volumes", [])]
    efi = at(instance, "domain.firmware.bootloader.efi")
    displays = [gpu for gpu in at(instance, "domain.devices.gpus", []) if at(gpu, "virtualGPUOptions.display.enabled")]
    if "running" in spec and "runStrategy" in spec:
        return "Running and RunStrategy are mutually exclusive"
    if spec.get("runStrategy") not in _STRATEGIES:
        return f"Invalid RunStrategy ({spec.get('runStrategy')})"
    if efi is not None and efi.get("secureBoot", True) and not at(instance, "domain.features.smm.enabled"):
        return "SecureBoot requires SMM, which is currently disabled"
    if len(displays) > 1:
        return "configuring multiple displays with ramfb is not valid"
    for disk in at(instance, "domain.devices.disks", []):
        if disk["name"] not in volumes:
            return f"'{disk['name']}' not found."
    return None
