"""Making keys and certificates, for the game's connections and for a cluster's."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

_LIFE = timedelta(days=3650)
_WEB_LIFE = timedelta(days=820)
_CLOCK_SKEW = timedelta(days=1)


class KeyPair:
    def __init__(self, name: str) -> None:
        self._name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
        self._key = ec.generate_private_key(ec.SECP256R1())

    def private_pem(self) -> bytes:
        return self._key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )

    def certify(self, subject: "KeyPair", *, authority: bool = False) -> bytes:
        """Sign a certificate for `subject`, in PEM form."""
        return self._sign(self._draft(subject, _LIFE, authority))

    def certify_for_browsers(self) -> bytes:
        """A self-signed one that meets Apple's rules for a web server: a name, a use, a short life.

        A browser warns of it in any case, but may not let people past one that breaks them.
        Players know it by its fingerprint, so they go on accepting it after its end.
        """
        return self._sign(
            self._draft(self, _WEB_LIFE, authority=False)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        )

    def _sign(self, draft: x509.CertificateBuilder) -> bytes:
        return draft.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    def _draft(
        self, subject: "KeyPair", life: timedelta, authority: bool
    ) -> x509.CertificateBuilder:
        now = datetime.now(UTC)
        return (
            x509.CertificateBuilder()
            .subject_name(subject._name)
            .issuer_name(self._name)
            .public_key(subject._key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - _CLOCK_SKEW)
            .not_valid_after(now + life)
            .add_extension(x509.BasicConstraints(ca=authority, path_length=None), critical=True)
        )
