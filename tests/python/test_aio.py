"""What the asyncio client does by itself. Its operations are those of the blocking client."""

import asyncio

import pytest

import forge

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module", autouse=True)
async def _one_loop():
    """gRPC reports a cancelled call's end to the loop that made it, and raises in the next loop if that has closed."""
    yield  # noqa: PT022 - anyio keeps the loop for as long as this is suspended.


@pytest.fixture
async def session(daemon):
    async with forge.aio.connect("test", server=daemon.address, retry_for=60) as connected:
        yield connected


@pytest.mark.usefixtures("private_daemon")
async def test_the_founding_story_on_a_daemon_that_it_starts():
    async with forge.aio.connect() as session:
        action = await session.did("normalize_weights() called on all layers")
        await session.expect("All layers have RMS ≈ 1.0", after=action)
        assert (await session.observe("Layer 2 has RMS 1.62")).verdict == "halt"
        assert "normalize_weights()" in session._repr_svg_()
        with pytest.raises(forge.NotFoundError):
            await session.retract("b999")


async def test_writes_and_a_watch_outlast_a_crash(daemon, session):
    events = await session.watch(kinds=["belief_added"])
    writes = [asyncio.create_task(session.did(f"Restarted worker {i}")) for i in range(250)]
    await writes[0]
    daemon.restart()
    acknowledged = sorted(result.id for result in await asyncio.gather(*writes))

    assert sorted([belief.id async for belief in session.beliefs()]) == acknowledged
    assert [(await anext(events)).revision for _ in writes] == list(range(1, 251))


async def test_a_watch_ends_with_its_duration_its_task_or_its_client(session):
    assert [event async for event in await session.watch(duration=1)] == []
    cancelled, closed = [asyncio.ensure_future(anext(await session.watch(), None)) for _ in range(2)]
    await asyncio.sleep(0)
    cancelled.cancel()
    with pytest.raises(asyncio.CancelledError):
        await cancelled
    await session.client.close()
    assert await closed is None


async def test_fork_export_and_import(session):
    await session.did("Began")
    copy = session.client.session("copy")
    await copy.import_from(await (await session.fork("fork")).export())
    assert await copy.belief("b1") == await session.belief("b1")
    with pytest.raises(forge.InvalidArgumentError):
        await session.client.session("junk").import_from(b"not an export")
