"""Where the daemon is and how to talk to it, from arguments and then from the variables that forge-client reads."""

import getpass
import ipaddress
import os
import re
from pathlib import Path
from typing import TypedDict

import grpc

from forge_beliefs import _private_daemon, _project
from forge_beliefs._authorities import system_authorities
from forge_beliefs._errors import InvalidArgumentError

StrPath = str | os.PathLike[str]

_LONGEST_SOCKET_PATH = 107
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23"})
_PATIENCE = [
    # Despite its name, this is how long a connection may take.
    ("grpc.min_reconnect_backoff_ms", 10_000),
    # Let a quiet watch notice that the daemon's machine is gone. Servers take more frequent pings for abuse.
    ("grpc.keepalive_time_ms", 6 * 60 * 1000),
]
# With another daemon to turn to, one that has fallen silent is given up sooner.
_PATIENCE_IN_LIST = [
    ("grpc.min_reconnect_backoff_ms", 3_000),
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 5_000),
    ("grpc.http2.ping_timeout_ms", 5_000),
]


class Options(TypedDict, total=False):
    """How to connect. An option that is absent or None is taken from the variable in brackets."""

    server: str | None
    """unix:PATH or HOST:PORT [FORGE_SERVER]. By default your private daemon, which is started if need be.

    Daemons that share a database may be listed, with commas, and are tried in turn.
    """
    author: str | None
    """Who is writing [FORGE_AUTHOR]. By default your login name."""
    tls: bool | None
    """Use TLS, trusting the system's authorities [FORGE_TLS=1]."""
    tls_ca: StrPath | None
    """Use TLS, trusting the authorities in this PEM file [FORGE_TLS_CA]."""
    tls_cert: StrPath | None
    """Your certificate, for mutual TLS [FORGE_TLS_CERT]."""
    tls_key: StrPath | None
    """Its private key [FORGE_TLS_KEY]."""
    token: str | None
    """A bearer token [FORGE_TOKEN]."""
    token_file: StrPath | None
    """A file that holds it [FORGE_TOKEN_FILE]."""
    allow_plaintext_token: bool
    """Send the token to another machine without TLS."""
    timeout: float | None
    """The seconds that one attempt at a call may take; 600 by default. None sets no limit, nor have streams one."""
    retry_for: float
    """The seconds for which a call is retried when the daemon goes away or cannot write.

    By default 10 for a Unix socket, and 120 for a host, whose container may have to start anew.
    """
    wait: bool
    """Retry even if the daemon has never been reached. By default a wrong address fails at once."""
    daemon_program: StrPath
    """What to start as the private daemon. By default forge-server, beside Python or else on PATH."""


class Config:
    """Options that have been completed and checked."""

    def __init__(self, options: Options) -> None:
        server = _setting(options, "server")
        self.private = not server
        self.address = server or _private_daemon.address()
        addresses = _addresses(self.address)
        on_socket = self.address.startswith("unix:")
        # gRPC reads its target as a URI.
        self.targets = [each.translate(_URI_ESCAPES) if each.startswith("unix:") else each for each in addresses]
        self.author = _setting(options, "author") or _login_name()
        self.timeout = options.get("timeout", 600.0)
        self.retry_for = options.get("retry_for", 10.0 if on_socket else 120.0)
        self.wait = options.get("wait", False)
        self.daemon_program = options.get("daemon_program")
        self.credentials = _credentials(options)

        local = all(map(_is_local, addresses))
        token = _token(options)
        if token and not (local or self.credentials or options.get("allow_plaintext_token")):
            raise InvalidArgumentError(f"the token would cross the network to {self.address} unencrypted; use TLS")
        self.metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self.channel_options = [
            ("grpc.max_receive_message_length", -1),
            ("grpc.enable_http_proxy", int(not local)),
            ("grpc.enable_retries", 0),
            # A shared subchannel would hand a new channel the back-off of the one that it replaces.
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.http2.max_pings_without_data", 0),
            *(_PATIENCE_IN_LIST if len(addresses) > 1 else _PATIENCE),
        ]


def session_name(name: str | None) -> str:
    # An empty name is most often a variable that was never set. Taken as absent, it would hit the wrong session.
    if name == "":
        raise InvalidArgumentError("the session's name is empty")
    return name or os.environ.get("FORGE_SESSION") or _project.session()


def _login_name() -> str:
    try:
        return os.environ.get("USER") or getpass.getuser()
    except (KeyError, OSError):  # A container may run under a user id that has no account.
        return f"uid-{os.getuid()}"


def _setting(options: Options, name: str) -> str:
    value = options.get(name)
    return os.environ.get(f"FORGE_{name.upper()}", "") if value is None else str(value)


def _addresses(text: str) -> list[str]:
    try:
        return [_checked_address(each.strip() if "," in text else each) for each in text.split(",")]
    except InvalidArgumentError:
        if text.startswith("unix:"):
            _checked_address(text)
        raise


def _checked_address(address: str) -> str:
    if address.startswith("unix:"):
        if not 0 < len(os.fsencode(address.removeprefix("unix:"))) <= _LONGEST_SOCKET_PATH:
            raise InvalidArgumentError(f"the path of a socket takes 1 to {_LONGEST_SOCKET_PATH} bytes: {address}")
        if "," in address:
            raise InvalidArgumentError(f"gRPC cannot reach a socket whose path has a comma: {address}")
    elif not re.fullmatch(r"[^/]+:[0-9]+", address):
        raise InvalidArgumentError(f'"{address}" is not an address; write unix:PATH or HOST:PORT')
    return address


def _is_local(address: str) -> bool:
    host = address.rpartition(":")[0]
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost" or address.startswith("unix:")


def _credentials(options: Options) -> grpc.ChannelCredentials | None:
    authorities, key, certificate = (_pem(_setting(options, name)) for name in ("tls_ca", "tls_key", "tls_cert"))
    if bool(key) != bool(certificate):
        raise InvalidArgumentError("mutual TLS takes both a certificate and its key")
    if authorities or key or _setting(options, "tls") in ("1", "True"):
        return grpc.ssl_channel_credentials(authorities or system_authorities(), key, certificate)
    return None


def _pem(path: str) -> bytes | None:
    if not path:
        return None
    text = _read(path)
    if "-----BEGIN " not in text:
        raise InvalidArgumentError(f"{path} is not a PEM file")
    return text.encode()


def _token(options: Options) -> str:
    path = "" if options.get("token") else _setting(options, "token_file")
    token = (_read(path) if path else _setting(options, "token")).strip()
    if not re.fullmatch("[!-~]*", token):
        raise InvalidArgumentError("a token is one word of printable ASCII")
    return token


def _read(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InvalidArgumentError(f"cannot read {path}: {error.strerror}") from None
