"""The stand-ins look ten times a second or more. Listing as often would cost more CPU than all the rest of a test."""

import contextlib
import threading
import time

import requests

from .api import Api, plural

WATCHED = (
    *("VirtualMachine", "VirtualMachineInstance", "DataVolume", "PersistentVolumeClaim", "Pod"),
    *("Node", "KubeVirt", "ClusterPolicy", "DataSource"),
)


class WatchingApi(Api):
    """Lists a kind again only when it has changed, as a watch or a write of our own shows."""

    def __init__(self, url, token, certificate):
        super().__init__(url, token, certificate)
        self._lists, self._fresh, self._watching = {}, set(), set()
        self.has_news = threading.Event()  # set when a watch shows a change

    def watch_until(self, closing):
        for kind in WATCHED:
            threading.Thread(target=self._watch, args=(kind, closing), daemon=True).start()

    def forget(self):
        self._fresh.clear()

    def request(self, method, path, *more, **query):
        if method != "GET":  # its event may come after our next look
            self._fresh.difference_update([kind for kind in WATCHED if plural(kind) in path.split("/")])
        return super().request(method, path, *more, **query)

    def list(self, kind, namespace=None):
        if namespace:
            return super().list(kind, namespace)
        if not (kind in self._fresh and kind in self._watching):
            self._fresh.add(kind)  # first, so that a change during the request is not lost
            try:
                self._lists[kind] = super().list(kind)
            except Exception:
                self._fresh.discard(kind)
                raise
        return self._lists[kind]

    def _watch(self, kind, closing):
        while not closing.is_set():
            with contextlib.suppress(requests.RequestException, OSError), requests.Session() as session:
                session.trust_env = False
                options = {"headers": {"Authorization": f"Bearer {self._token}"}, "verify": self._certificate}
                with session.get(
                    f"{self._url}{self.path(kind)}?watch=true&resourceVersion=0", stream=True, **options
                ) as events:
                    events.raise_for_status()
                    self._fresh.discard(kind)
                    self._watching.add(kind)
                    for _ in events.iter_content(None):
                        self._fresh.discard(kind)
                        self.has_news.set()
            self._watching.discard(kind)
            time.sleep(0.5)
