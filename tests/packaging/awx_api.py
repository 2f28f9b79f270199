"""A stand-in for AWX's REST API: it stores what the awx.awx modules send, and checks nothing."""

import json
import threading
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.lab.endpoint import Handler


class AwxApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.objects = []  # an object's id is its place here, counted from 1
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def add(self, kind, /, **fields):
        url = f"/api/v2/{kind}/{len(self.objects) + 1}/"
        own = {"id": len(self.objects) + 1, "type": kind, "url": url, "related": {"survey_spec": f"{url}survey_spec/"}}
        self.objects.append({**fields, **own, "summary_fields": {}, "scm_revision": ""})
        return self.objects[-1]

    def get(self, number):
        return self.objects[int(number) - 1]

    def find(self, kind, /, **wanted):
        kind = kind.removeprefix("unified_")
        alike = [item for item in self.objects if item["type"] == kind]
        return [item for item in alike if all(str(item.get(key)) == str(value) for key, value in wanted.items())]


class _Handler(Handler):
    def do_GET(self):
        kind, item, part = self._addressed()
        if part == "survey_spec":
            return self._reply(200, item.get(part, {}))
        query = dict(parse_qsl(urlsplit(self.path).query))
        found = list(map(self.server.get, item.get(part, []))) if item else self.server.find(kind, **query)
        return self._reply(200, {"count": len(found), "next": None, "results": found})

    def do_POST(self):
        kind, item, part = self._addressed()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not item:
            return self._reply(201, self.server.add(kind, **body))
        if part == "survey_spec":
            item[part] = body
            return self._reply(200, {})
        item.setdefault(part, []).append(body["id"])
        return self.answer(204, b"")

    def _addressed(self):
        kind, number, part, *_ = [*urlsplit(self.path).path.removeprefix("/api/v2/").split("/"), "", ""]
        return kind, number and self.server.get(number), part

    def _reply(self, status, body):
        self.answer(status, json.dumps(body).encode(), "application/json")
