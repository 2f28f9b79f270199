"""How the set-up drives real Helm: the way to the API server, and Helm's versions."""

import base64
import os
import select
import socket
import threading
from http.server import ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import yaml
from ansible_collections.gpuproof.core.plugins.module_utils._steps.set_up import SetUp

from tests import product
from tests.lab.endpoint import Handler


class Tunnel(Handler):
    """A proxy that notes each request's login, and leads to the lab's API server only."""

    def do_CONNECT(self):
        self.server.logins.append(self.headers.get("Proxy-Authorization"))
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", self.server.api_port)) as server:
            self.send_response(200)
            self.end_headers()
            other = {self.connection: server, server: self.connection}
            while True:
                source = select.select(list(other), [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                other[source].sendall(data)


@pytest.fixture
def proxy(admin, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as server:
        server.logins = []
        server.api_port = urlsplit(admin.user.lab.plane.url).port
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def inspect(admin, **login):
    """Run the set-up's first stage. Helm never sends localhost through HTTPS_PROXY, unless it is in capitals."""
    config = yaml.safe_load(admin.user.kubeconfig.read_text())
    cluster = config["clusters"][0]["cluster"]
    cluster |= {"server": cluster["server"].replace("127.0.0.1", "LOCALHOST"), "tls-server-name": "127.0.0.1"}
    file = admin.user.folder / "own-kubeconfig"
    file.write_text(yaml.safe_dump(config))
    settings = product.parse(admin.settings)
    folder = admin.user.folder / "workspace"
    folder.mkdir()
    return SetUp({"kubeconfig": str(file), **login}, settings, str(folder), {}).inspect()


@pytest.mark.parametrize("variable", ["NO_PROXY", "no_proxy", "K8S_AUTH_NO_PROXY"])
def test_helm_goes_past_the_proxy_where_gpuproof_does(admin, proxy, monkeypatch, variable):
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    monkeypatch.setenv("K8S_AUTH_PROXY", proxy.url)  # older clients do not read the first
    monkeypatch.setenv(variable, "localhost,mirror.example.com")
    environment = inspect(admin)["environment"]
    admin.helm("list", **environment)
    assert proxy.logins == []
    if variable != "K8S_AUTH_NO_PROXY":
        assert "mirror.example.com" in environment["NO_PROXY"].split(",")


@pytest.mark.parametrize("login", [None, "me:p@ss/w:rd"])
def test_helm_goes_through_the_proxy_that_gpuproof_uses(admin, proxy, login):
    headers = {"proxy_headers": {"proxy_basic_auth": login}} if login else {}
    inspected = inspect(admin, proxy=proxy.url, **headers)
    proxy.logins.clear()
    admin.helm("list", **inspected["environment"])
    assert set(proxy.logins) == {login and f"Basic {base64.b64encode(login.encode()).decode()}"}
    assert "w:rd" not in str(inspected)
