"""The guided page's routes, as a script calls them."""

import json
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener


class Client:
    def __init__(self, served):
        self.parts, self.process = urlsplit(served.address), served.process
        self.token = self.parts.query.removeprefix("token=")

    def raw(self, path, /, body=None, headers=None, **query):
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        request = Request(f"http://{self.parts.netloc}{path}?{urlencode(query)}", data, headers)
        try:
            with build_opener(ProxyHandler({})).open(request) as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, error.read()

    def __call__(self, route, body=None, status=200, **query):
        got, content = self.raw(f"/api/{route}", body, **query)
        assert got == status, content
        return json.loads(content)

    def edit(self, route, status=200, **body):
        return self(route, {"revision": self("state")["revision"]} | body, status)

    def follow(self, job):
        lines = self.raw(f"/api/runs/{job['number']}/events")[1].decode().split("\n\n")
        return [json.loads(line.removeprefix("data: ")) for line in lines if line]
