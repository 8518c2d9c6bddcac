import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nbhelpers import InputError
from nbhelpers.data.download import download

FILES = {"digitdata/a": b"first" * 999, "facedata/b": b"second" * 999}
CHECKSUMS = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        _, mode, name = self.path.split("/", 2)
        content, harmed = FILES[name], name == "facedata/b"
        self.send_response(404 if mode == "missing" else 200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        harm = {"wrong": content[::-1], "cut": content[:100]}
        self.wfile.write(harm.get(mode, content) if harmed else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirrors(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

        def addresses(mode):
            port = deaf.getsockname()[1] if mode == "dead" else server.server_port
            return {
                sub: f"http://127.0.0.1:{port}/{mode}/{sub}" for sub in ("digitdata", "facedata")
            }

        yield lambda *modes: [addresses(mode) for mode in modes]
        server.shutdown()


@pytest.mark.parametrize("first", ["good", "dead", "missing", "wrong", "cut"])
def test_the_next_mirror_takes_over(tmp_path, mirrors, first):
    download(tmp_path, mirrors(first, "good"), CHECKSUMS)
    assert {name: (tmp_path / name).read_bytes() for name in FILES} == FILES


@pytest.mark.parametrize(
    ("mode", "cause"), [("dead", "Connection"), ("wrong", "wrong checksum"), ("cut", "Error")]
)
def test_failure_leaves_nothing_and_says_what_to_do(tmp_path, mirrors, mode, cause):
    with pytest.raises(InputError, match=f"{cause}.*by hand into .*digitdata"):
        download(tmp_path, mirrors(mode), CHECKSUMS)
    assert not list(tmp_path.iterdir())


def test_files_that_are_there_are_never_fetched_or_replaced(tmp_path, mirrors):
    download(tmp_path, mirrors("good"), CHECKSUMS)
    download(tmp_path, mirrors("dead"), CHECKSUMS)
    (tmp_path / "facedata/b").write_text("mine")
    with pytest.raises(InputError, match="not the course's file"):
        download(tmp_path, mirrors("good"), CHECKSUMS)
    assert (tmp_path / "facedata/b").read_text() == "mine"
