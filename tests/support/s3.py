"""A real S3 server on loopback, which checks signatures: SeaweedFS."""

import contextlib
import hashlib
import hmac
import http.client
import json
import socket
import subprocess
import time
from urllib.parse import parse_qsl, quote, unquote

KEY_ID = "AKIATESTKEYID"
SECRET_KEY = "test/secret+key"
LOOPBACK = "127.0.0.1"
STARTING_SECONDS = 120


def authorization(method, target, headers, region, key_id=KEY_ID, secret_key=SECRET_KEY):
    """Signature Version 4 over all of the headers, whose names are in lower case."""
    path, _, query = target.partition("?")
    parameters = sorted(parse_qsl(query, keep_blank_values=True))
    names = ";".join(sorted(headers))
    request = [
        method,
        quote(unquote(path)),
        "&".join(f"{name}={quote(value, safe='')}" for name, value in parameters),
        "".join(f"{name}:{headers[name]}\n" for name in sorted(headers)),
        names,
        headers["x-amz-content-sha256"],
    ]
    stamp = headers["x-amz-date"]
    scope = [stamp[:8], region, "s3", "aws4_request"]
    digest = hashlib.sha256("\n".join(request).encode()).hexdigest()
    key = f"AWS4{secret_key}".encode()
    for text in [*scope, f"AWS4-HMAC-SHA256\n{stamp}\n{'/'.join(scope)}\n{digest}"]:
        key = hmac.digest(key, text.encode(), "sha256")
    return (
        f"AWS4-HMAC-SHA256 Credential={key_id}/{'/'.join(scope)}, "
        f"SignedHeaders={names}, Signature={key.hex()}"
    )


class S3:
    def __init__(self, port):
        self.port = port
        self.url = f"http://{LOOPBACK}:{port}"

    def request(self, method, path, body=b""):
        headers = {
            "host": f"{LOOPBACK}:{self.port}",
            "x-amz-content-sha256": hashlib.sha256(body).hexdigest(),
            "x-amz-date": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()),
        }
        target = quote(f"/{path}")
        headers["authorization"] = authorization(method, target, headers, "us-east-1")
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self.port, 60)) as connection:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            if response.status >= 300:
                raise OSError(f"{method} {path}: {response.status} {response.read()}")

    def upload(self, prefix, files):
        for name, contents in files.items():
            self.request("PUT", f"{prefix}/{name}", contents)


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def _command(program, folder, ports):
    services = ["s3", "master", "volume", "filer"]
    flags = [f"-{service}.port{kind}" for service in services for kind in ("", ".grpc")]
    return [
        *(program, "server", "-s3", f"-dir={folder}", f"-s3.config={folder}/keys.json"),
        *(f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", f"-s3.ip.bind={LOOPBACK}"),
        *(f"{flag}={port}" for flag, port in zip(flags, ports)),
        *("-master.telemetry=false", "-s3.port.iceberg=0", "-master.peers=none"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *("-master.volumeSizeLimitMB=1024", "-volume.max=64", "-volume.minFreeSpace=1MiB"),
    ]


def _make_buckets(server, process, buckets):
    deadline = time.monotonic() + STARTING_SECONDS
    for bucket in buckets:
        while True:
            try:
                server.request("PUT", bucket)
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)


@contextlib.contextmanager
def seaweedfs(program, folder):
    """Runs a server with the buckets "data", and "public", which anyone may read."""
    keys = [{"accessKey": KEY_ID, "secretKey": SECRET_KEY}]
    identities = [
        {"name": "owner", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "anonymous", "actions": ["Read:public", "List:public"]},
    ]
    (folder / "keys.json").write_text(json.dumps({"identities": identities}))
    ports = free_ports(8)
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            _command(program, folder, ports),
            cwd=folder,
            env={"HOME": str(folder), "TMPDIR": str(folder)},
            stdout=log,
            stderr=log,
        )
    try:
        server = S3(ports[0])
        _make_buckets(server, process, ["data", "public"])
        yield server
    finally:
        process.kill()
        process.wait()
