"""Stands between a client and the daemon's socket, and breaks the connection at a chosen point."""

import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# The author of the drivers' writes. No other request has this text.
AUTHOR = "the-driver"

_PREFACE_BYTES = 24
_HEADER_BYTES = 9
_DATA, _HEADERS = 0, 1


class Relay(socketserver.ThreadingUnixStreamServer):
    """A break takes the relay down: it turns connections away until `up` is set again."""

    daemon_threads = True

    def __init__(self, path: Path, target: Path) -> None:
        super().__init__(str(path), socketserver.BaseRequestHandler)
        self.target = target
        self.up = True
        self.lose_reply = False
        self.bytes_until_break: int | None = None
        self.writes = 0
        self.turned_away = 0
        self._clients: list[socket.socket] = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def go_down(self) -> None:
        self.up, self.lose_reply, self.bytes_until_break = False, False, None
        for client in self._clients:
            _hang_up(client)

    def finish_request(self, request: socket.socket, client_address: object) -> None:
        with socket.socket(socket.AF_UNIX) as daemon:
            self._clients.append(request)
            if not self.up or daemon.connect_ex(str(self.target)) != 0:
                self.turned_away += 1
                return
            writes: set[int] = set()
            replies = threading.Thread(target=self._pass_replies, args=[daemon, request, writes], daemon=True)
            replies.start()
            self._pass_requests(request, daemon, writes)
            replies.join()

    def _pass_requests(self, client: socket.socket, daemon: socket.socket, writes: set[int]) -> None:
        with suppress(OSError):
            daemon.sendall(client.recv(_PREFACE_BYTES, socket.MSG_WAITALL))
            for kind, stream, frame in _frames(client):
                if kind == _DATA and AUTHOR.encode() in frame:
                    writes.add(stream)
                    self.writes += 1
                daemon.sendall(frame)
        _hang_up(daemon)

    def _pass_replies(self, daemon: socket.socket, client: socket.socket, writes: set[int]) -> None:
        with suppress(OSError):
            for kind, stream, frame in _frames(daemon):
                if self.lose_reply and stream in writes and kind in (_DATA, _HEADERS):
                    self.go_down()
                elif self.bytes_until_break is not None and kind == _DATA:
                    if len(frame) > self.bytes_until_break:
                        client.sendall(frame[: self.bytes_until_break])
                        self.go_down()
                    else:
                        self.bytes_until_break -= len(frame)
                client.sendall(frame)
        _hang_up(client)


def _frames(source: socket.socket) -> Iterator[tuple[int, int, bytes]]:
    """The type, the stream and the bytes of each HTTP/2 frame."""
    with source.makefile("rb") as reader:
        while len(header := reader.read(_HEADER_BYTES)) == _HEADER_BYTES:
            yield header[3], int.from_bytes(header[5:]), header + reader.read(int.from_bytes(header[:3]))


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
