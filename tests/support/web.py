"""A web server on loopback whose every answer a test can see and spoil. It serves files from a
dictionary, or stands in front of another server."""

import contextlib
import hashlib
import http.client
import http.server
import os
import re
import socket
import ssl
import subprocess
import threading
from dataclasses import dataclass, field
from typing import Optional
from urllib.parse import unquote

from support.s3 import KEY_ID, LOOPBACK, SECRET_KEY


@dataclass
class Request:
    target: str
    headers: dict

    @property
    def name(self):
        return unquote(self.target.partition("?")[0])[1:]


@dataclass
class Answer:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    sent_bytes: Optional[int] = None  # then the connection is closed
    framing: str = "length"  # or "chunked", or "none"


DROP = Answer(0)


def s3_error(status, code, details="", **headers):
    return Answer(status, f"<Error><Code>{code}</Code>{details}</Error>".encode(), headers)


def from_files(files, *, ranges=True):
    def answer(request):
        if request.name not in files:
            return Answer(404)
        contents = files[request.name]
        headers = {"etag": f'"{len(contents)}-{hashlib.sha256(contents[:65536]).hexdigest()}"'}
        if request.headers.get("if-none-match") == headers["etag"]:
            return Answer(304)
        if not ranges or "range" not in request.headers:
            return Answer(200, contents, headers)
        first, last = map(int, re.findall(r"\d+", request.headers["range"]))
        if first >= len(contents):
            return Answer(416, headers={"content-range": f"bytes */{len(contents)}"})
        part = contents[first : last + 1]
        headers["content-range"] = f"bytes {first}-{first + len(part) - 1}/{len(contents)}"
        return Answer(206, part, headers)

    return answer


def from_server(port):
    """The Host header is passed on, so signatures hold."""

    def answer(request):
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, 60)) as connection:
            connection.request("GET", request.target, headers=request.headers)
            response = connection.getresponse()
            kept = {name: response.getheader(name) for name in ("etag", "content-range")}
            return Answer(response.status, response.read(), {k: v for k, v in kept.items() if v})

    return answer


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        request = Request(self.path, {name.lower(): text for name, text in self.headers.items()})
        answer = self.server.answer(request)
        self.server.log.append((request, answer.status))
        is_cut = answer is DROP or answer.sent_bytes is not None
        self.close_connection = is_cut or answer.framing == "none"
        if answer is not DROP:
            self._send(answer)

    def _send(self, answer):
        body = answer.body
        self.send_response(answer.status)
        for name, value in answer.headers.items():
            self.send_header(name, value)
        if answer.framing == "length":
            self.send_header("content-length", len(body))
        elif answer.framing == "chunked":
            self.send_header("transfer-encoding", "chunked")
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        self.end_headers()
        self.wfile.write(body[: answer.sent_bytes])

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = socket.SOMAXCONN

    def __init__(self, answer, certificate=None):
        super().__init__((LOOPBACK, 0), _Handler)
        self.answer = answer
        self.log = []
        self.closing = threading.Event()
        self.url = f"{'https' if certificate else 'http'}://{LOOPBACK}:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on what they no longer want."""

    def stall(self, _request):
        self.closing.wait()
        return DROP


def make_certificate(folder):
    """Gives a file with a key and a certificate for the loopback address, signed by itself."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = ["-subj", "/CN=test", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    certificate.write_text(certificate.read_text() + key.read_text())
    return certificate


def isolate(monkeypatch, home):
    """Hides the user's own settings, and sends s3:// to an endpoint that is refused unused."""
    for name in list(os.environ):
        if re.match(r"AWS_|DALI_S3|.*_PROXY$|.*CA_BUNDLE$|SSL_CERT", name.upper()):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("AWS_ENDPOINT_URL", "unset")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)
