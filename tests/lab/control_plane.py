"""Real etcd, kube-apiserver, kube-scheduler and kube-controller-manager, on loopback."""

import datetime
import ipaddress
import json
import secrets

import requests
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from . import binaries, processes
from .api import Api, Refused

USERS = {"admin": "system:masters", "colleague": "system:masters", "editor": "editors"}


class ControlPlane:
    def __init__(self, folder):
        self.folder = folder
        self.bin = binaries.bin_folder(*binaries.CONTROL_PLANE)
        self.certificate, self.key = _make_certificate(folder)
        self.tokens = {user: secrets.token_hex(16) for user in USERS}
        self._client_port, self._peer_port, self._port = processes.free_ports(3)
        self.url = f"https://127.0.0.1:{self._port}"
        self.api = Api(self.url, self.tokens["admin"], self.certificate)
        self.processes = {}

    def start_server(self):
        client, peer = (f"http://127.0.0.1:{port}" for port in (self._client_port, self._peer_port))
        self._start(
            "etcd",
            f"--data-dir={self.folder}/etcd",
            f"--listen-client-urls={client}",
            f"--advertise-client-urls={client}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        )
        self.start_api_server()

    def start_api_server(self):
        tokens = self.folder / "tokens.csv"
        tokens.write_text("".join(f"{self.tokens[user]},{user},{user},{group}\n" for user, group in USERS.items()))
        self._start(
            "kube-apiserver",
            f"--etcd-servers=http://127.0.0.1:{self._client_port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self._port}",
            f"--tls-cert-file={self.certificate}",
            f"--tls-private-key-file={self.key}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={self.key}",
            f"--service-account-signing-key-file={self.key}",
            "--service-account-issuer=https://lab.invalid",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--kubelet-preferred-address-types=InternalIP",
            # No controller here makes service accounts, lifts a new node's not-ready taint or releases volumes.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
        )
        processes.eventually(self._is_ready, 120, "a ready API server")

    def start_controllers(self):
        """Called once the CRDs exist, because the garbage collector is slow to notice new ones."""
        shared = [f"--kubeconfig={self.kubeconfig()}", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500"]
        self._start("kube-scheduler", *shared)
        controllers = "--controllers=garbagecollector,namespace,resourcequota,clusterrole-aggregation"
        self._start("kube-controller-manager", *shared, controllers)

    def kubeconfig(self, user="admin", namespace=None, token=None):
        context = {"cluster": "lab", "user": user, **({"namespace": namespace} if namespace else {})}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "clusters": [
                {"name": "lab", "cluster": {"server": self.url, "certificate-authority": str(self.certificate)}}
            ],
            "users": [{"name": user, "user": {"token": token or self.tokens[user]}}],
            "contexts": [{"name": "lab", "context": context}],
        }
        path = self.folder / "-".join(filter(None, ["kubeconfig", user, namespace]))
        path.write_text(json.dumps(config))
        return path

    def stop(self):
        for process in reversed(self.processes.values()):
            processes.stop(process)

    def _start(self, program, *flags):
        self.processes[program] = processes.start([self.bin / program, *flags], self.folder / f"{program}.log", env={})

    def _is_ready(self):
        for program, process in self.processes.items():
            if process.poll() is not None:
                raise RuntimeError(f"{program} ended:\n{(self.folder / f'{program}.log').read_text()[-2000:]}")
        try:
            return self.api.request("GET", "/readyz") == "ok"
        except (Refused, requests.ConnectionError):
            return False


def _make_certificate(folder):
    """One self-signed certificate serves the API server, the kubelet and the webhook."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "gpuproof lab")])
    now = datetime.datetime.now(datetime.UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=1))
        .not_valid_after(now + datetime.timedelta(days=90))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    (folder / "lab.crt").write_bytes(certificate.public_bytes(pem))
    private = key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    (folder / "lab.key").write_bytes(private)
    return folder / "lab.crt", folder / "lab.key"
