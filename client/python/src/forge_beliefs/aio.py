"""The client for asyncio. It has every call of the blocking one: await each, and take listings with `async for`."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import Any, Self, Unpack

import grpc
from google.protobuf.message import Message

from forge_beliefs import _blocking, _deletion, _private_daemon, _project, _running, v1
from forge_beliefs._calls import PAGE_SIZE, Call, M, T, route
from forge_beliefs._channels import Channels
from forge_beliefs._checking import checked
from forge_beliefs._config import Config, Options, StrPath
from forge_beliefs._errors import ForgeError
from forge_beliefs._inputs import WriteOptions
from forge_beliefs._managing import DaemonOperations, SessionOperations, import_pieces
from forge_beliefs._results import RunResult
from forge_beliefs._retry import OUTAGES, Link, Retry, safe_to_retry
from forge_beliefs._watch import Cursor, WatchOptions

__all__ = ["Client", "Session", "connect"]


@checked
def connect(session: str | None = None, **options: Unpack[Options]) -> "Session":
    """Returns a session with a client of its own. The name defaults to FORGE_SESSION, the project's, or "default"."""
    return Client(**options).session(session)


class Client(DaemonOperations):
    """A connection to one daemon. It is made on first use, and belongs to the event loop that is running then."""

    @checked
    def __init__(self, **options: Unpack[Options]) -> None:
        self._options = options
        self._link = Link(Config(options))
        self._channels = Channels(self._new_channel, self._link.config.targets)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the connection, with its calls and watches."""
        self._link.closed = True
        for channel in self._channels.close():
            await channel.close()

    @checked
    def session(self, name: str | None = None, *, author: str | None = None) -> "Session":
        """A handle on a session, which its first write creates."""
        return Session(self, name, author or self._link.config.author)

    @checked
    async def call(self, request: Message, response: type[M]) -> M:
        """Sends any unary request as it is, with this client's credentials and errors.

        It is retried like any other, so a write that has no `options.request_id` gets one.
        """
        return await self._run(Call.of(safe_to_retry(request), response))

    @checked
    async def watch(
        self, session: str | None = None, **options: Unpack[WatchOptions]
    ) -> AsyncGenerator[v1.WatchResponse]:
        """Follows the commits of one session or of all, across restarts of the daemon. It has begun once awaited."""
        commits = self._follow(Cursor(session, options))
        await anext(commits, None)
        return commits

    async def _run(self, call: Call[T]) -> T:
        return call.finish(await self._send(call))

    async def _run_pages(self, call: Call[Iterable[T]]) -> AsyncIterator[T]:
        call.request.page_size = PAGE_SIZE
        while True:
            page = await self._send(call)
            for item in call.finish(page):
                yield item
            if not page.next_page_token:
                return
            call.request.page_token = page.next_page_token

    async def _send(self, call: Call[Any]) -> Any:
        method = route(call.request, call.response)
        if lookup := _deletion.lookup_for(call.request):
            _deletion.pin(call.request, await self._send(Call.of(lookup, v1.ListSessionsResponse)))
        config = self._link.config

        def attempt(channel: grpc.aio.Channel) -> Awaitable[Any]:
            return channel.unary_unary(*method)(call.request, timeout=config.timeout, metadata=config.metadata)

        reply = await self._persist(call.request_id, attempt)
        if _project.turns_on_trees(call.request, reply) and (
            again := await asyncio.to_thread(_project.look, call.request, reply)
        ):
            return await self._send(Call.of(again, call.response))
        return reply

    async def _import(self, head: v1.ImportSessionRequest, data: bytes) -> None:
        async def attempt(channel: grpc.aio.Channel) -> None:
            method = channel.stream_unary(*route(head, v1.ImportSessionResponse))
            await method(import_pieces(head, data), metadata=self._link.config.metadata)

        await self._persist(head.options.request_id, attempt)

    async def _export(self, request: v1.ExportSessionRequest) -> bytes:
        async def attempt(channel: grpc.aio.Channel) -> bytes:
            method = channel.unary_stream(*route(request, v1.ExportSessionResponse))
            return b"".join([piece.data async for piece in method(request, metadata=self._link.config.metadata)])

        return await self._persist("", attempt)

    async def _persist(self, request_id: str, attempt: Callable[[grpc.aio.Channel], Awaitable[T]]) -> T:
        retry = Retry(self._link, request_id)
        while True:
            try:
                async with self._channel(retry) as channel:
                    reply = await attempt(channel)
            except grpc.RpcError as failure:
                await asyncio.sleep(retry.pause_after(failure))
            else:
                retry.answered()
                return reply

    async def _follow(self, cursor: Cursor) -> AsyncGenerator[v1.WatchResponse]:
        metadata = self._link.config.metadata
        retry = Retry(self._link)
        while not cursor.is_over(self._link):
            try:
                async with self._channel(retry) as channel:
                    method = channel.unary_stream(*route(v1.WatchRequest(), v1.WatchResponse))
                    stream = method(cursor.next_request(), timeout=cursor.seconds_left, metadata=metadata)
                    try:
                        async for message in stream:
                            retry.outlast_outages()
                            if commit := cursor.advance(message):
                                yield commit
                    finally:
                        stream.cancel()
            except grpc.RpcError as failure:
                if not cursor.is_over(self._link, failure):
                    await asyncio.sleep(retry.pause_after(failure))
                    continue
            except asyncio.CancelledError:
                # gRPC reports a closed channel as if this task had been cancelled.
                task = asyncio.current_task()
                if not self._link.closed or (task and task.cancelling()):
                    raise
            return

    @asynccontextmanager
    async def _channel(self, retry: Retry) -> AsyncIterator[grpc.aio.Channel]:
        """The channel for one attempt."""
        with retry.preparing():
            if retry.begin_attempt():
                await asyncio.to_thread(_private_daemon.ensure_running, self._link.config.daemon_program)
            channel = self._channels.take()
        try:
            yield channel
        except grpc.RpcError as failure:
            if failure.code() in OUTAGES:
                self._channels.discard(channel)
            raise
        finally:
            if self._channels.give_back(channel):
                await channel.close()

    def _new_channel(self, target: str) -> grpc.aio.Channel:
        config = self._link.config
        if config.credentials:
            return grpc.aio.secure_channel(target, config.credentials, config.channel_options)
        return grpc.aio.insecure_channel(target, config.channel_options)


class Session(SessionOperations):
    """One investigation, as one author takes part in it. Leaving an `async with` block closes its client."""

    def __init__(self, client: Client, name: str | None, author: str) -> None:
        super().__init__(name, author)
        self.client = client

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.client.close()

    @checked
    async def watch(self, **options: Unpack[WatchOptions]) -> AsyncGenerator[v1.Event]:
        """Follows the session's events in order, across restarts of the daemon. It has begun once awaited."""
        self._require_present()
        return _events(await self.client.watch(self.name, **options))

    @checked
    async def run(self, command: Sequence[StrPath], **options: Unpack[_running.RunOptions]) -> RunResult:
        """Runs a command, whose output passes through, and records its real result as an observation."""
        self._require_present()
        with _running.prepared(command, options) as run:
            process = await asyncio.create_subprocess_exec(
                *run.arguments, cwd=options.get("cwd"), env=options.get("env")
            )
            try:
                await process.wait()
            finally:
                if process.returncode is None:
                    process.terminate()
                    await process.wait()
            run.load()
        while True:
            try:
                return run.result(await self._run(self._write(run.request, v1.AddBeliefResponse, {})))
            except ForgeError as error:
                if not run.mend(error):
                    return run.result(None)

    @checked
    async def fork(self, name: str, *, at: str | int | None = None, **options: Unpack[WriteOptions]) -> "Session":
        """Copies the history, up to a checkpoint or a revision if one is given, into a new session."""
        await self._run(self._fork(name, at, options))
        return self.client.session(name, author=self.author)

    async def export(self) -> bytes:
        """The whole session as JSON Lines."""
        self._require_present()
        return await self.client._export(v1.ExportSessionRequest(session=self.name))

    @checked
    async def import_from(self, export: bytes, **options: Unpack[WriteOptions]) -> None:
        """Creates this session from an export, all or nothing."""
        await self.client._import(self._import_head(options), export)

    def _repr_svg_(self) -> str | None:
        """Notebooks show a session as its picture, and cannot await it."""
        with _blocking.connect(self.name, **self.client._options) as twin:
            return twin._repr_svg_()

    async def _run(self, call: Call[T]) -> T:
        return await self.client._run(call)

    def _run_pages(self, call: Call[Iterable[T]]) -> AsyncIterator[T]:
        return self.client._run_pages(call)


async def _events(commits: AsyncGenerator[v1.WatchResponse]) -> AsyncGenerator[v1.Event]:
    async with aclosing(commits):
        async for commit in commits:
            for event in commit.events:
                yield event
