"""Enough of S3 to be read from quickly: objects in memory, ranges, and a delay for each answer."""

from __future__ import annotations

import asyncio
import contextlib
import multiprocessing
import re
import socket
from collections.abc import Iterator, Mapping
from typing import Any

LOOPBACK = "127.0.0.1"
RANGE = re.compile(rb"range: bytes=(\d+)-(\d+)", re.IGNORECASE)


class _Connection(asyncio.Protocol):
    """The name of the bucket is the delay in milliseconds."""

    def __init__(self, objects: Mapping[str, bytes]) -> None:
        self.objects = objects
        self.request = b""

    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.request += data
        if self.request.endswith(b"\r\n\r\n"):
            _, bucket, key = self.request.split(maxsplit=2)[1].decode().split("/", 2)
            answer = self._answer(self.objects[key], RANGE.search(self.request))
            self.request = b""
            asyncio.get_running_loop().call_later(int(bucket) / 1000, self._send, *answer)

    @staticmethod
    def _answer(contents: bytes, wanted: re.Match[bytes] | None) -> tuple[bytes, memoryview]:
        body, head = memoryview(contents), "HTTP/1.1 200 OK"
        if wanted:
            first = int(wanted[1])
            body = body[first : int(wanted[2]) + 1]
            head = "HTTP/1.1 206 Partial Content\r\n"
            head += f"Content-Range: bytes {first}-{first + len(body) - 1}/{len(contents)}"
        return f'{head}\r\nETag: "1"\r\nContent-Length: {len(body)}\r\n\r\n'.encode(), body

    def _send(self, head: bytes, body: memoryview) -> None:
        if not self.transport.is_closing():
            self.transport.writelines([head, body])


def _serve(listener: socket.socket, objects: Mapping[str, bytes]) -> None:
    loop = asyncio.new_event_loop()
    start = loop.create_server(lambda: _Connection(objects), sock=listener, backlog=4096)
    loop.run_until_complete(start)
    loop.run_forever()


@contextlib.contextmanager
def serving(objects: Mapping[str, bytes], processes: int) -> Iterator[str]:
    """Gives the endpoint. The system spreads the connections over the processes."""
    port = 0
    with contextlib.ExitStack() as stack:
        for _ in range(processes):
            with socket.create_server((LOOPBACK, port), reuse_port=True) as listener:
                port = listener.getsockname()[1]
                context = multiprocessing.get_context("fork")
                process = context.Process(target=_serve, args=(listener, objects), daemon=True)
                process.start()
                stack.callback(process.kill)
        yield f"http://{LOOPBACK}:{port}"
