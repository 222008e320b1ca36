"""The three files by which a cluster's members know each other."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from neatrumble_shared.errors import UserError

AUTHORITY, CERTIFICATE, KEY = "ca.pem", "cert.pem", "key.pem"
_LIFE = timedelta(days=3650)
_CLOCK_SKEW = timedelta(days=1)


def _name(role: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"neatrumble cluster {role}")])


def _certify(key: ec.EllipticCurvePrivateKey, authority: ec.EllipticCurvePrivateKey) -> bytes:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(_name("authority" if key is authority else "member"))
        .issuer_name(_name("authority"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + _LIFE)
        .add_extension(x509.BasicConstraints(ca=key is authority, path_length=None), critical=True)
        .sign(authority, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )


def make_keys(folder: Path) -> bool:
    """Return False, and change nothing, if the folder has its keys already.

    The authority's own key is never written, so nobody can sign another certificate with it.
    """
    present = [name for name in (AUTHORITY, CERTIFICATE, KEY) if (folder / name).exists()]
    if len(present) == 3:
        return False
    if present:
        raise UserError(f"{folder} holds {present[0]} but not all three files; use a new folder")
    authority, member = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    files = {
        AUTHORITY: _certify(authority, authority),
        CERTIFICATE: _certify(member, authority),
        KEY: member.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        ),
    }
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for name, data in files.items():
            with open(folder / name, "xb", opener=lambda path, how: os.open(path, how, 0o600)) as f:
                f.write(data)
    except OSError as error:
        raise UserError(f"cannot write keys to {folder}: {error.strerror}") from None
    return True
