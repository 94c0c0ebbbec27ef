"""Finds the authorities that the system trusts, by the same rules in every client. grpcio knows only its own list."""

import os
from contextlib import suppress
from pathlib import Path

_VARIABLES = ("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "SSL_CERT_FILE")
_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Alpine and Arch
    "/etc/pki/tls/certs/ca-bundle.crt",  # Red Hat
    "/etc/ssl/ca-bundle.pem",  # SUSE
    "/etc/ssl/cert.pem",  # macOS and the BSDs
)


def system_authorities() -> bytes | None:
    """As PEM. None leaves gRPC to its own."""
    for bundle in (*(os.environ.get(name, "") for name in _VARIABLES), *_BUNDLES):
        with suppress(OSError):
            if text := Path(bundle).read_bytes():
                return text
    return None
