"""The blocking client. `aio.py` is its twin, and the two hold only what has to wait."""

import subprocess
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Self, Unpack

import grpc
from google.protobuf.message import Message

from forge_beliefs import _deletion, _private_daemon, _project, _running, v1
from forge_beliefs._calls import PAGE_SIZE, Call, M, T, route
from forge_beliefs._channels import Channels
from forge_beliefs._checking import checked
from forge_beliefs._config import Config, Options, StrPath
from forge_beliefs._errors import ForgeError, NotFoundError
from forge_beliefs._inputs import WriteOptions
from forge_beliefs._managing import DaemonOperations, SessionOperations, import_pieces
from forge_beliefs._querying import svg_of
from forge_beliefs._results import RunResult
from forge_beliefs._retry import OUTAGES, Link, Retry, safe_to_retry
from forge_beliefs._watch import Cursor, WatchOptions


@checked
def connect(session: str | None = None, **options: Unpack[Options]) -> "Session":
    """Returns a session with a client of its own. The name defaults to FORGE_SESSION, the project's, or "default"."""
    return Client(**options).session(session)


class Client(DaemonOperations):
    """A connection to one daemon, made on first use. Threads may share it."""

    @checked
    def __init__(self, **options: Unpack[Options]) -> None:
        self._link = Link(Config(options))
        self._channels = Channels(self._new_channel, self._link.config.targets)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the connection, with its calls and watches."""
        self._link.closed = True
        for channel in self._channels.close():
            channel.close()

    @checked
    def session(self, name: str | None = None, *, author: str | None = None) -> "Session":
        """A handle on a session, which its first write creates."""
        return Session(self, name, author or self._link.config.author)

    @checked
    def call(self, request: Message, response: type[M]) -> M:
        """Sends any unary request as it is, with this client's credentials and errors.

        It is retried like any other, so a write that has no `options.request_id` gets one.
        """
        return self._run(Call.of(safe_to_retry(request), response))

    @checked
    def watch(self, session: str | None = None, **options: Unpack[WatchOptions]) -> Generator[v1.WatchResponse]:
        """Follows the commits of one session or of all, across restarts of the daemon. It has begun on return."""
        commits = self._follow(Cursor(session, options))
        next(commits, None)
        return commits

    def _run(self, call: Call[T]) -> T:
        return call.finish(self._send(call))

    def _run_pages(self, call: Call[Iterable[T]]) -> Iterator[T]:
        call.request.page_size = PAGE_SIZE
        while True:
            page = self._send(call)
            yield from call.finish(page)
            if not page.next_page_token:
                return
            call.request.page_token = page.next_page_token

    def _send(self, call: Call[Any]) -> Any:
        method = route(call.request, call.response)
        if lookup := _deletion.lookup_for(call.request):
            _deletion.pin(call.request, self._send(Call.of(lookup, v1.ListSessionsResponse)))
        config = self._link.config
        reply = self._persist(
            call.request_id, lambda channel: channel.unary_unary(*method)(call.request, config.timeout, config.metadata)
        )
        if _project.turns_on_trees(call.request, reply) and (again := _project.look(call.request, reply)):
            return self._send(Call.of(again, call.response))
        return reply

    def _import(self, head: v1.ImportSessionRequest, data: bytes) -> None:
        def attempt(channel: grpc.Channel) -> None:
            method = channel.stream_unary(*route(head, v1.ImportSessionResponse))
            method(import_pieces(head, data), None, self._link.config.metadata)

        self._persist(head.options.request_id, attempt)

    def _export(self, request: v1.ExportSessionRequest) -> bytes:
        def attempt(channel: grpc.Channel) -> bytes:
            method = channel.unary_stream(*route(request, v1.ExportSessionResponse))
            return b"".join(piece.data for piece in method(request, None, self._link.config.metadata))

        return self._persist("", attempt)

    def _persist(self, request_id: str, attempt: Callable[[grpc.Channel], T]) -> T:
        retry = Retry(self._link, request_id)
        while True:
            try:
                with self._channel(retry) as channel:
                    reply = attempt(channel)
            except grpc.RpcError as failure:
                time.sleep(retry.pause_after(failure))
            else:
                retry.answered()
                return reply

    def _follow(self, cursor: Cursor) -> Generator[v1.WatchResponse]:
        retry = Retry(self._link)
        while not cursor.is_over(self._link):
            try:
                with self._channel(retry) as channel:
                    method = channel.unary_stream(*route(v1.WatchRequest(), v1.WatchResponse))
                    stream = method(cursor.next_request(), cursor.seconds_left, self._link.config.metadata)
                    try:
                        for message in stream:
                            retry.outlast_outages()
                            if commit := cursor.advance(message):
                                yield commit
                    finally:
                        stream.cancel()
            except grpc.RpcError as failure:
                if not cursor.is_over(self._link, failure):
                    time.sleep(retry.pause_after(failure))
                    continue
            return

    @contextmanager
    def _channel(self, retry: Retry) -> Iterator[grpc.Channel]:
        """The channel for one attempt."""
        with retry.preparing():
            if retry.begin_attempt():
                _private_daemon.ensure_running(self._link.config.daemon_program)
            channel = self._channels.take()
        try:
            yield channel
        except grpc.RpcError as failure:
            if failure.code() in OUTAGES:
                self._channels.discard(channel)
            raise
        finally:
            if self._channels.give_back(channel):
                channel.close()

    def _new_channel(self, target: str) -> grpc.Channel:
        config = self._link.config
        if config.credentials:
            return grpc.secure_channel(target, config.credentials, config.channel_options)
        return grpc.insecure_channel(target, config.channel_options)


class Session(SessionOperations):
    """One investigation, as one author takes part in it. Leaving a `with` block closes its client."""

    def __init__(self, client: Client, name: str | None, author: str) -> None:
        super().__init__(name, author)
        self.client = client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.client.close()

    @checked
    def watch(self, **options: Unpack[WatchOptions]) -> Generator[v1.Event]:
        """Follows the session's events in order, across restarts of the daemon. It has begun on return."""
        self._require_present()
        return _events(self.client.watch(self.name, **options))

    @checked
    def run(self, command: Sequence[StrPath], **options: Unpack[_running.RunOptions]) -> RunResult:
        """Runs a command, whose output passes through, and records its real result as an observation."""
        self._require_present()
        with _running.prepared(command, options) as run:
            with subprocess.Popen(run.arguments, cwd=options.get("cwd"), env=options.get("env")) as process:
                try:
                    process.wait()
                finally:
                    process.terminate()
            run.load()
        while True:
            try:
                return run.result(self._run(self._write(run.request, v1.AddBeliefResponse, {})))
            except ForgeError as error:
                if not run.mend(error):
                    return run.result(None)

    @checked
    def fork(self, name: str, *, at: str | int | None = None, **options: Unpack[WriteOptions]) -> "Session":
        """Copies the history, up to a checkpoint or a revision if one is given, into a new session."""
        self._run(self._fork(name, at, options))
        return self.client.session(name, author=self.author)

    def export(self) -> bytes:
        """The whole session as JSON Lines."""
        self._require_present()
        return self.client._export(v1.ExportSessionRequest(session=self.name))

    @checked
    def import_from(self, export: bytes, **options: Unpack[WriteOptions]) -> None:
        """Creates this session from an export, all or nothing."""
        self.client._import(self._import_head(options), export)

    def _repr_svg_(self) -> str | None:
        """Notebooks show a session as its picture."""
        try:
            return svg_of(self.render())
        except NotFoundError:
            return None

    def _run(self, call: Call[T]) -> T:
        return self.client._run(call)

    def _run_pages(self, call: Call[Iterable[T]]) -> Iterator[T]:
        return self.client._run_pages(call)


def _events(commits: Generator[v1.WatchResponse]) -> Generator[v1.Event]:
    with closing(commits):
        for commit in commits:
            yield from commit.events
