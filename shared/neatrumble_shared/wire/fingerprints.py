"""What a server's certificate is known by: 96 bits of its SHA-256, few enough to read aloud."""

import hashlib
import re

from neatrumble_shared.errors import UserError

_DIGITS = 24


def fingerprint_of(certificate: bytes) -> str:
    """`certificate` is in DER form."""
    return parse_fingerprint(hashlib.sha256(certificate).hexdigest()[:_DIGITS])


def parse_fingerprint(typed: str) -> str:
    digits = re.sub(r"[\s:-]", "", typed).lower()
    if not re.fullmatch(f"[0-9a-f]{{{_DIGITS}}}", digits):
        raise UserError(f"{typed[:80]!r} is not a fingerprint: it has six groups like 3fa9")
    return "-".join(re.findall("....", digits))
