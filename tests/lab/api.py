"""The lab's own small client, so that the product's is never used to check itself."""

import contextlib
from urllib.parse import urlencode

import urllib3

_GROUPS = {
    "v1": "Namespace Node Pod Secret ConfigMap Service Event ResourceQuota LimitRange PersistentVolume "
    "PersistentVolumeClaim ServiceAccount",
    "apps/v1": "DaemonSet Deployment",
    "node.k8s.io/v1": "RuntimeClass",
    "monitoring.coreos.com/v1": "ServiceMonitor PrometheusRule",
    "kubevirt.io/v1": "KubeVirt VirtualMachine VirtualMachineInstance",
    "cdi.kubevirt.io/v1beta1": "CDI CDIConfig StorageProfile DataVolume DataSource",
    "nvidia.com/v1": "ClusterPolicy",
    "storage.k8s.io/v1": "StorageClass CSIDriver",
    "resource.k8s.io/v1": "DeviceClass ResourceSlice ResourceClaim ResourceClaimTemplate",
    "scheduling.k8s.io/v1": "PriorityClass",
    "authorization.k8s.io/v1": "SubjectAccessReview",
    "apiregistration.k8s.io/v1": "APIService",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
}
# As upstream, these have no status subresource.
INLINE_STATUS = ("VirtualMachineInstance", "DataSource")
Unreachable = urllib3.exceptions.HTTPError


class Refused(Exception):
    def __init__(self, status, answer):
        self.status = status
        super().__init__(answer["message"] if isinstance(answer, dict) else answer)


@contextlib.contextmanager
def despite_races():
    """Skip what a controller would simply try again. Any other refusal is a mistake of the stand-in's."""
    try:
        yield
    except Refused as refusal:
        racing = any(words in str(refusal) for words in ("being terminated", "being deleted"))
        if not (racing or refusal.status in (404, 409, 429) or refusal.status >= 500):
            raise


def plural(kind):
    word = kind.lower()
    return word[:-1] + "ies" if word.endswith("y") else word + "es" if word.endswith("s") else word + "s"


def _status_subresource(item):
    return "" if item["kind"] in INLINE_STATUS else "/status"


class Api:
    def __init__(self, url, token, certificate):
        self.versions = {kind: version for version, kinds in _GROUPS.items() for kind in kinds.split()}
        self._url, self._token, self._certificate = url, token, str(certificate)
        self._connections = urllib3.PoolManager(ca_certs=self._certificate, maxsize=8, retries=False)

    def request(self, method, path, body=None, content_type="application/json", **query):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        url = f"{self._url}{path}?{urlencode(query)}"
        response = self._connections.request(method, url, json=body, headers=headers, timeout=60)
        answer = response.json() if response.data.startswith(b"{") else response.data.decode()
        if response.status >= 400:
            raise Refused(response.status, answer)
        return answer

    def path(self, kind, namespace=None, name=None):
        version = self.versions[kind]
        parts = [
            "api" if version == "v1" else "apis",
            version,
            namespace and f"namespaces/{namespace}",
            plural(kind),
            name,
        ]
        return "/" + "/".join(filter(None, parts))

    def list(self, kind, namespace=None, **query):
        return [{"kind": kind, **item} for item in self.request("GET", self.path(kind, namespace), **query)["items"]]

    def get(self, kind, name, namespace=None):
        try:
            return self.request("GET", self.path(kind, namespace, name))
        except Refused as refusal:
            if refusal.status != 404:
                raise

    def create(self, item, **query):
        body = {"apiVersion": self.versions[item["kind"]], **item}
        return self.request("POST", self.path(item["kind"], item["metadata"].get("namespace")), body, **query)

    def create_with_status(self, item):
        created = self.create(item)
        return self.set_status(created, item["status"]) if "status" in item else created

    def patch(self, item, patch, subresource=""):
        return self.request("PATCH", self._own_path(item) + subresource, patch, "application/merge-patch+json")

    def set_status(self, item, status):
        return self.patch(item, {"status": status}, _status_subresource(item))

    def update_status(self, item, **status):
        """Write what has changed, unless someone else has written since the item was read."""
        if any(item.get("status", {}).get(key) != value for key, value in status.items()):
            patch = {"metadata": {"resourceVersion": item["metadata"]["resourceVersion"]}, "status": status}
            self.patch(item, patch, _status_subresource(item))

    def merge_pod_status(self, pod, **status):
        """Conditions are merged by type, so that the scheduler's and the controllers' stay."""
        path = self._own_path(pod) + "/status"
        self.request("PATCH", path, {"status": status}, "application/strategic-merge-patch+json")

    def evict(self, pod):
        """Do what kubectl drain does to each pod."""
        metadata = {key: pod["metadata"][key] for key in ("name", "namespace")}
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata}
        self.request("POST", self._own_path(pod) + "/eviction", eviction)

    def delete(self, item, now=False):
        try:
            if now and item["metadata"].get("finalizers"):
                self.patch(item, {"metadata": {"finalizers": None}})
            self.request("DELETE", self._own_path(item), {"gracePeriodSeconds": 0} if now else None)
        except Refused as refusal:
            if refusal.status != 404:
                raise

    def _own_path(self, item):
        return self.path(item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"])
