"""Retries, watches, credentials and the private daemon."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from forge._config import Config
from harness import Daemon, run

import forge

TOKEN = "0123456789abcdef"


def test_a_wrong_address_fails_without_retries(scratch):
    with pytest.raises(forge.UnavailableError, match=f"cannot reach a daemon at unix:{scratch}"):
        forge.connect(server=f"unix:{scratch}/nothing", retry_for=3600).did("Tried")


def test_concurrent_writes_outlast_crashes_and_happen_once(daemon):
    with forge.connect(server=daemon.address, retry_for=60) as session, ThreadPoolExecutor(8) as pool:
        events = session.watch(kinds=["belief_added"])
        writes = [pool.submit(session.did, f"Restarted worker {i}") for i in range(200)]
        for milestone in (20, 100):
            writes[milestone].result()
            daemon.restart()
        acknowledged = sorted(write.result().id for write in writes)

        assert sorted(belief.id for belief in session.beliefs()) == acknowledged
        assert [event.revision for event in islice(events, 200)] == list(range(1, 201))


def test_a_failed_store_is_an_error_that_the_request_id_settles(daemon):
    with forge.connect(server=daemon.address, retry_for=0) as hasty, forge.connect(server=daemon.address) as patient:
        hasty.did("Began")
        with daemon.disk_full(), pytest.raises(forge.UnavailableError) as raised:
            hasty.did("Went on")
        assert raised.value.reason == "outcome_unknown"
        for _ in range(2):
            patient.did("Went on", request_id=raised.value.request_id)
        assert patient.status().total_beliefs == 2


def test_a_raw_write_gets_a_request_id_and_the_callers_request_stays_as_it_was(daemon, session):
    session.did("Began")
    request = forge.v1.AddBeliefRequest(session=session.name, belief=forge.belief("action", "Went on"))
    with forge.Client(server=daemon.address, retry_for=0) as hasty:
        with daemon.disk_full(), pytest.raises(forge.UnavailableError) as raised:
            hasty.call(request, forge.v1.AddBeliefResponse)
        assert raised.value.request_id
        assert not request.HasField("options")


def test_a_write_that_timed_out_can_be_settled(daemon, session):
    with forge.connect(session.name, server=daemon.address, author=session.author, timeout=0.3) as hasty:
        with daemon.frozen(), pytest.raises(forge.UnavailableError, match="did not answer in time") as raised:
            hasty.did("Went on")
        assert session.did("Went on", request_id=raised.value.request_id).revision == 1


def test_a_watch_of_all_sessions_misses_none_made_during_an_outage(daemon, client):
    client.session("old").did("Before the watch")
    commits = client.watch()
    daemon.restart()
    client.session("new").did("During the outage")
    client.session("old").did("Likewise")
    assert {(each.session.name, each.session.revision) for each in islice(commits, 2)} == {("new", 1), ("old", 2)}


def test_a_watch_resumes_from_saved_positions_and_joins_a_large_commit(client, session):
    session.did("Seen already")
    session.add_all(forge.belief("observation", f"Saw host-{i}") for i in range(1500))
    commit = next(client.watch(from_revision=1, after={session.status().session.uid: 1}))
    assert (commit.session.revision, len(commit.events)) == (2, 1500)


def test_a_saved_position_notices_that_its_revision_was_written_anew(daemon, client, session):
    session.did("Kept")
    client.backup("early")
    session.did("Lost")
    saved = [
        forge.v1.WatchPosition(session_uid=each.session.uid, revision=each.session.revision, generation=each.generation)
        for each in islice(client.watch(from_revision=1), 2)
    ]
    daemon.restore("early")
    session.did("Other")
    assert next(session.watch(after=saved[:1])).statement == "Other"
    with pytest.raises(forge.WrongStateError, match="restore"):
        session.watch(after=saved[1:])


def test_a_watch_tells_of_a_deletion_once(daemon, session):
    session.did("Began")
    kinds = (forge.name_of(event, "kind") for event in session.watch())
    session.delete()
    assert next(kinds) == "session_deleted"
    daemon.restart()
    session.did("Began anew")
    assert next(kinds) == "belief_added"


def test_a_watch_ends_with_its_duration_or_its_client(client, session):
    assert list(session.watch(duration=1)) == []
    with ThreadPoolExecutor() as pool:
        events = pool.submit(list, session.watch())
        client.close()
        assert events.result() == []
    with pytest.raises(forge.ForgeError, match="closed"):
        session.status()


def test_mutual_tls_and_a_token_from_the_environment(scratch, monkeypatch):
    cert, key, tokens, token = (scratch / name for name in ("cert", "key", "tokens", "token"))
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=forge -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", key, "-out", cert)
    tokens.write_text(f"{TOKEN} robot write ci/\n")
    token.write_text(f"\ufeff{TOKEN}\r\n")
    flags = ["--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert, "--tokens", tokens]
    with Daemon(scratch, *flags, tcp=True) as daemon:
        variables = {"SERVER": daemon.address, "SESSION": "ci/7", "TLS_CA": cert, "TOKEN_FILE": token}
        for name, value in variables.items():
            monkeypatch.setenv(f"FORGE_{name}", str(value))

        assert forge.connect(tls_cert=cert, tls_key=key).did("Logged in").belief.author == "robot"
        with pytest.raises(forge.AccessDeniedError):
            forge.connect("other", tls_cert=cert, tls_key=key).did("Strayed")
        with pytest.raises(forge.AccessDeniedError):
            forge.connect(tls_cert=cert, tls_key=key, token="wrong").did("Guessed")
        with pytest.raises(forge.UnavailableError):
            forge.connect().did("Came without a certificate")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"server": "nonsense"}, "unix:PATH or HOST:PORT"),
        ({"server": "unix:/" + "x" * 200}, "1 to 107 bytes"),
        ({"server": "unix:/one,two"}, "has a comma"),
        ({"server": "forge.invalid:7411", "token": TOKEN}, "unencrypted"),
        ({"token": "two words"}, "one word"),
        ({"tls_ca": __file__ + ".missing"}, "cannot read"),
        ({"tls_ca": __file__}, "not a PEM file"),
    ],
)
def test_bad_options_are_refused_before_any_channel_is_made(options, message):
    with pytest.raises(forge.InvalidArgumentError, match=message):
        Config(options)


def test_a_host_is_given_longer_to_come_back_than_a_socket():
    assert [Config({"server": server}).retry_for for server in ("unix:socket", "forge.invalid:7411")] == [10, 120]


@pytest.mark.usefixtures("private_daemon")
def test_racing_clients_start_one_daemon(scratch):
    python = [sys.executable, "-c", "import forge; forge.connect().did('Raced')"]
    command_line = ["forge-client", "belief", "add", "Raced", "--kind", "action"]
    with ThreadPoolExecutor(10) as pool:
        racers = [pool.submit(forge.connect().did, "Raced") for _ in range(6)]
        racers += [pool.submit(run, *command) for command in [python, command_line] * 2]
    assert not any(racer.exception() for racer in racers)
    assert len(json.loads(run("forge-client", "belief", "list", "--json"))["beliefs"]) == 10
    log = (scratch / "forge/forge.log").read_text().splitlines()
    assert sum("event=started" in line for line in log) == 1
    assert all("level=info" in line for line in log)


@pytest.mark.usefixtures("private_daemon")
def test_a_private_daemon_that_was_stopped_is_started_again():
    with forge.connect() as session:
        session.did("Began")
        run("forge-client", "daemon", "stop")
        assert session.did("Went on").revision == 2


def test_a_daemon_that_cannot_start_says_why(scratch, monkeypatch):
    with pytest.raises(forge.UnavailableError, match="no-such-server was not found"):
        forge.connect(daemon_program="no-such-server").status()
    (scratch / "file").touch()
    monkeypatch.setenv("HOME", str(scratch))
    monkeypatch.setenv("XDG_DATA_HOME", str(scratch / "file"))
    with pytest.raises(forge.UnavailableError, match=f"did not start.*{scratch}/file"):
        forge.connect().status()


def test_a_runtime_folder_that_others_can_enter_is_refused(scratch):
    (scratch / "forge").mkdir()
    (scratch / "forge").chmod(0o755)
    with pytest.raises(forge.AccessDeniedError, match="not a private folder"):
        forge.connect()
