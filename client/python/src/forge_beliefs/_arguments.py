"""The connection flags that this package's programs share with forge-client."""

import argparse
from importlib.metadata import version
from typing import cast

from forge_beliefs._config import Options


def add_connection_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--version", action="version", version=f"%(prog)s {version('forge-beliefs')}")
    add("--server", metavar="ADDR", help="unix:PATH or HOST:PORT; by default a private daemon starts [FORGE_SERVER]")
    add("--session", metavar="NAME", help='the investigation to work in; the default is "default" [FORGE_SESSION]')
    add("--author", metavar="NAME", help="who is writing [FORGE_AUTHOR]")
    add("--timeout", metavar="SECONDS", type=float, help="give up on a reply after this long")
    add("--tls", action="store_const", const=True, help="use TLS, trusting the system's authorities [FORGE_TLS=1]")
    add("--tls-ca", metavar="FILE", help="use TLS, trusting the authorities in this PEM file [FORGE_TLS_CA]")
    add("--tls-cert", metavar="FILE", help="your certificate, for mutual TLS [FORGE_TLS_CERT]")
    add("--tls-key", metavar="FILE", help="its private key [FORGE_TLS_KEY]")
    add("--token-file", metavar="FILE", help="a file with your bearer token [FORGE_TOKEN_FILE, or FORGE_TOKEN itself]")
    add("--allow-plaintext-token", action="store_true", help="send the token to another machine without TLS")


def connection_options(arguments: argparse.Namespace) -> Options:
    """The flags that were given, as keywords for a client."""
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    return cast(Options, {name: given[name] for name in Options.__annotations__ if name in given})
