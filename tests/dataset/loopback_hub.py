"""A Hub on loopback, with as much of its HTTP interface as publishing and loading use."""

import json
import re
from base64 import b64decode
from dataclasses import dataclass, field
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from threading import Thread
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_loopback"

_ROUTE = re.compile(r"(?:/api)?/(?P<key>(?:dataset|space)s/[^/]+/[^/]+)(?:/(?P<action>[^/]+)/?(?P<rest>.*))?")


@dataclass
class Repository:
    private: bool
    files: dict = field(default_factory=lambda: {".gitattributes": b""})

    @property
    def sha(self):
        return sha1(repr(sorted(self.files.items())).encode()).hexdigest()

    def entries(self):
        folders = {str(parent) for name in self.files for parent in PurePosixPath(name).parents} - {"."}
        return [{"type": "directory", "path": name, "oid": "0"} for name in sorted(folders)] + [
            {"type": "file", "path": name, "size": len(content), "oid": sha1(content).hexdigest()}
            for name, content in self.files.items()
        ]


class LoopbackHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}  # by "datasets/org/name"
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = urlsplit(self.path).path
        is_owner = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if path == "/api/validate-yaml":
            return self.send({})
        if path == "/api/repos/create":
            return self.create(json.loads(body)) if is_owner else self.send({"error": "Invalid token"}, 401)
        route = _ROUTE.fullmatch(path)
        repo = route and self.server.repositories.get(route["key"])
        if not repo or (repo.private and not is_owner):
            return self.send({}, 404, {"X-Error-Code": "RepoNotFound"})
        _, _, name = (route["rest"] or "").partition("/")
        action = (route["action"] or "revision").replace("-", "_")
        return getattr(self, f"on_{action}")(repo, unquote(name), body)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def create(self, request):
        key = f"{request['type']}s/{request['organization']}/{request['name']}"
        status = 409 if key in self.server.repositories else 200
        private = request.get("private", request.get("visibility") == "private")
        self.server.repositories.setdefault(key, Repository(private))
        self.send({"url": f"{self.server.url}/{key}"}, status)

    def on_revision(self, repo, name, body):
        siblings = [{"rfilename": name} for name in repo.files]
        self.send({"id": "org/name", "sha": repo.sha, "private": repo.private, "siblings": siblings})

    def on_settings(self, repo, name, body):
        request = json.loads(body)
        repo.private = request.get("private", request.get("visibility") == "private")
        self.send({})

    def on_preupload(self, repo, name, body):
        files = json.loads(body)["files"]
        self.send(
            {"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]}
        )

    def on_commit(self, repo, name, body):
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                repo.files[line["value"]["path"]] = b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del repo.files[line["value"]["path"]]
        self.send(
            {"commitOid": repo.sha, "commitUrl": f"{self.server.url}/datasets/org/name/commit/{repo.sha}"}
        )

    def on_tree(self, repo, name, body):
        recursive = parse_qs(urlsplit(self.path).query).get("recursive", [""])[0].lower() == "true"
        depth = None if recursive else 1
        parents = [(entry, list(PurePosixPath(entry["path"]).parents)[:depth]) for entry in repo.entries()]
        self.send([entry for entry, above in parents if PurePosixPath(name) in above])

    def on_paths_info(self, repo, name, body):
        paths = parse_qs(body.decode())["paths"]
        self.send([entry for entry in repo.entries() if entry["path"] in paths])

    def on_resolve(self, repo, name, body):
        if name not in repo.files:
            return self.send({}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.sha})
        content = repo.files[name]
        headers = {"X-Repo-Commit": repo.sha, "ETag": f'"{sha1(content).hexdigest()}"'}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return self.send(content[int(wanted[1]) : int(wanted[2]) + 1], 206, headers)
        return self.send(content, 200, headers)

    def send(self, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
