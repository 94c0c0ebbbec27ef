"""The daemon starts and serves with the flags that each file in deploy/ gives it.

Paths are moved under a scratch folder, and addresses to free ports on loopback.
"""

import json
import re
import socket
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import grpc
import pytest
import yaml
from harness import ROOT, run
from postgres import Postgres

import forge

DEPLOY = ROOT / "deploy"
TOKEN = "0123456789abcdef"
SERVING = b"\x08\x01"


class Host:
    """Stands in for the machine or the container."""

    def __init__(self, root):
        self._root = root
        self._addresses = {}

    def path(self, name):
        moved = self._root / name.lstrip("/")
        moved.parent.mkdir(parents=True, exist_ok=True)
        return moved

    def address(self, port):
        if port not in self._addresses:
            with socket.create_server(("127.0.0.1", 0)) as free:
                self._addresses[port] = f"127.0.0.1:{free.getsockname()[1]}"
        return self._addresses[port]

    def give_secrets(self, cert, key, tokens):
        """Returns the options of a client that they admit."""
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=forge -addext subjectAltName=IP:127.0.0.1"
        run("openssl", *request.split(), "-keyout", self.path(key), "-out", self.path(cert))
        self.path(tokens).write_text(f"{TOKEN} robot write\n")
        return {"tls_ca": self.path(cert), "token": TOKEN}

    @contextmanager
    def serving(self, flags):
        flags = [re.sub(r"(?<!/)/[^/].*", lambda path: str(self.path(path[0])), flag) for flag in flags]
        flags = [re.sub(r"=[\d.]+:(\d+)$", lambda to: f"={self.address(int(to[1]))}", flag) for flag in flags]
        with subprocess.Popen(["forge-server", *flags], stderr=subprocess.PIPE, text=True) as daemon:
            try:
                log = ""
                while "started" not in log:
                    line = daemon.stderr.readline()
                    assert line, log
                    log += line
                yield
            finally:
                daemon.terminate()
        assert daemon.returncode == 0

    def health(self, port, service=None):
        request = bytes([10, len(service)]) + service.encode() if service else b""
        with grpc.insecure_channel(self.address(port), [("grpc.enable_http_proxy", 0)]) as channel:
            return channel.unary_unary("/grpc.health.v1.Health/Check")(request)


@pytest.fixture
def host(scratch):
    return Host(scratch)


@pytest.fixture
def database(monkeypatch):
    with Postgres() as server:
        url = urlsplit(server.url)
        for name, value in {
            "HOST": url.hostname,
            "PORT": url.port,
            "USER": url.username,
            "DATABASE": "postgres",
        }.items():
            monkeypatch.setenv(f"PG{name}", str(value))
        yield


def read(name):
    return (DEPLOY / name).read_text()


def record_a_belief(server, **options):
    with forge.Client(server=server, **options) as client:
        return client.session("test").did("Deployed").belief


def test_the_systemd_unit(host):
    [command] = re.findall(r"^ExecStart=forge-server (.*) \$FORGE_FLAGS$", read("systemd/forge-server.service"), re.M)
    with host.serving(command.split()):
        place = host.path("/run/forge/forge.sock")
        assert place.stat().st_mode & 0o777 == 0o660
        assert record_a_belief(f"unix:{place}").id == "b1"


def test_the_image_under_compose(host):
    [command] = re.findall(r"^CMD (.*)", read("container/Dockerfile").replace("\\\n", ""), re.M)
    service = yaml.safe_load(read("container/compose.yaml"))["services"]["forge"]
    secrets = service["volumes"][1]["target"]
    admitted = host.give_secrets(f"{secrets}/cert.pem", f"{secrets}/key.pem", f"{secrets}/tokens")
    with host.serving(json.loads(command)):
        assert record_a_belief(host.address(int(service["ports"][0].split(":")[-1])), **admitted).author == "robot"
        assert host.health(int(service["healthcheck"]["test"][-1].split("/")[-1])) == SERVING


def test_the_stateful_set(host):
    service, stateful_set = yaml.safe_load_all(read("kubernetes/forge.yaml"))
    [container] = stateful_set["spec"]["template"]["spec"]["containers"]
    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    admitted = host.give_secrets(f"{mounts['tls']}/tls.crt", f"{mounts['tls']}/tls.key", f"{mounts['tokens']}/tokens")
    with host.serving(container["args"]):
        assert record_a_belief(host.address(service["spec"]["ports"][0]["port"]), **admitted).author == "robot"
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert host.health(**container[probe]["grpc"]) == SERVING
    assert list(host.path(mounts["data"]).glob("*/FORMAT"))


def compose_flags():
    return yaml.safe_load(read("container/compose-cluster.yaml"))["services"]["forge-3"]["command"]


def deployment_flags():
    _, deployment, _ = yaml.safe_load_all(read("kubernetes/forge-cluster.yaml"))
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    return [flag.replace("$(POD_IP)", "10.0.0.1") for flag in container["args"]]


@pytest.mark.parametrize("flags", [compose_flags(), deployment_flags()], ids=["compose", "kubernetes"])
def test_daemons_on_a_database_share_a_session(scratch, database, flags):
    values = dict(flag.split("=") for flag in flags if "=" in flag)
    first, second = Host(scratch), Host(scratch)
    admitted = first.give_secrets(values["--tls-cert"], values["--tls-key"], values["--tokens"])
    with first.serving(flags), second.serving(flags):
        assert [record_a_belief(host.address(7411), **admitted).id for host in (first, second)] == ["b1", "b2"]
        assert second.health(7412) == SERVING
