"""Real etcd, kube-apiserver, kube-scheduler and kube-controller-manager, on loopback."""

import contextlib
import datetime
import ipaddress
import json
import os
import secrets

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from . import binaries, processes
from .api import Api, Refused, Unreachable

USERS = {"admin": "system:masters", "colleague": "system:masters", "editor": "editors"}
# By the name of each token: its user and group.
_ACCOUNTS = {
    **{user: (user, group) for user, group in USERS.items()},
    "virt-api": ("system:serviceaccount:kubevirt:kubevirt-apiserver", "system:serviceaccounts"),
    "virt-controller": ("system:serviceaccount:kubevirt:kubevirt-controller", "system:serviceaccounts"),
    # virt-api lets only KubeVirt's own accounts write an instance's status.
    "stand-ins": ("system:serviceaccount:kubevirt:kubevirt-controller", "system:masters"),
}
_GO_RUNTIME = ("GOGC", "GOMAXPROCS")


class ControlPlane:
    def __init__(self, folder, server_flags=()):
        self.folder = folder
        self._server_flags = server_flags
        self.bin = binaries.bin_folder(*binaries.CONTROL_PLANE)
        self.certificate, self.key = _make_certificate(folder)
        self.tokens = {name: secrets.token_hex(16) for name in _ACCOUNTS}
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
            # The data is thrown away, so the disk need not be up to date.
            "--unsafe-no-fsync",
            "--backend-batch-interval=2s",
        )
        self.start_api_server()

    def start_api_server(self, image_volumes=True):
        """Image volumes are on by default from Kubernetes 1.35."""
        tokens = self.folder / "tokens.csv"
        rows = [f"{self.tokens[name]},{user},{name},{group}\n" for name, (user, group) in _ACCOUNTS.items()]
        tokens.write_text("".join(rows))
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
            f"--feature-gates=ImageVolume={image_volumes}",
            # virt-api serves its subresources through the aggregation layer.
            f"--requestheader-client-ca-file={self.certificate}",
            "--requestheader-allowed-names=gpuproof lab",
            "--requestheader-username-headers=X-Remote-User",
            "--requestheader-group-headers=X-Remote-Group",
            "--requestheader-extra-headers-prefix=X-Remote-Extra-",
            f"--proxy-client-cert-file={self.certificate}",
            f"--proxy-client-key-file={self.key}",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",  # as on OpenShift
            # No controller here makes service accounts, lifts a new node's not-ready taint or releases volumes.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
            *self._server_flags,
        )
        processes.eventually(self._is_ready, 120, "a ready API server")

    @contextlib.contextmanager
    def without_image_volumes(self):
        """Serve for a while with the default of Kubernetes 1.34, which drops image volumes from pods."""
        try:
            processes.stop(self.processes["kube-apiserver"])
            self.start_api_server(image_volumes=False)
            yield
        finally:
            processes.stop(self.processes["kube-apiserver"])
            self.start_api_server()

    def start_controllers(self):
        """Called once the CRDs exist, because the garbage collector is slow to notice new ones."""
        shared = [f"--kubeconfig={self.kubeconfig()}", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500"]
        self._start("kube-scheduler", *shared)
        controllers = "--controllers=garbagecollector,namespace,resourcequota,clusterrole-aggregation"
        controllers += ",resourceclaim-controller"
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

    def start(self, path, *flags, **environment):
        """Start a program that lasts as long as the control plane."""
        environment |= {name: os.environ[name] for name in _GO_RUNTIME if name in os.environ}
        self.processes[path.name] = processes.start([path, *flags], self.folder / f"{path.name}.log", env=environment)

    def check_alive(self):
        for program, process in self.processes.items():
            if process.poll() is not None:
                raise RuntimeError(f"{program} ended:\n{(self.folder / f'{program}.log').read_text()[-2000:]}")

    def _start(self, program, *flags):
        self.start(self.bin / program, *flags)

    def _is_ready(self):
        self.check_alive()
        try:
            return self.api.request("GET", "/readyz") == "ok"
        except (Refused, Unreachable):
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
