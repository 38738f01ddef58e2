"""Ed25519 signatures on JSON, as Matrix makes them."""

from Crypto.Signature import eddsa
from unpaddedbase64 import decode_base64, encode_base64

from bot.matrix.client.api import Json, compact


def canonical(value: Json) -> str:
    signed = {key: part for key, part in value.items() if key not in ("signatures", "unsigned")}
    return compact(signed, sort_keys=True)


def public_key(seed: str) -> str:
    key = eddsa.import_private_key(decode_base64(seed)).public_key()
    return str(encode_base64(key.export_key(format="raw")))


def signed(value: Json, user: str, seed: str) -> Json:
    signer = eddsa.new(eddsa.import_private_key(decode_base64(seed)), "rfc8032")
    signature = encode_base64(signer.sign(canonical(value).encode()))
    return value | {"signatures": {user: {f"ed25519:{public_key(seed)}": signature}}}


def is_signed(value: Json, user: str, key: str, key_id: str | None = None) -> bool:
    """A cross-signing key is its own id. A device's key goes by the device's."""
    try:
        signature = decode_base64(value["signatures"][user][f"ed25519:{key_id or key}"])
        verifier = eddsa.new(eddsa.import_public_key(decode_base64(key)), "rfc8032")
        verifier.verify(canonical(value).encode(), signature)
    except (KeyError, TypeError, ValueError):
        return False
    return True
