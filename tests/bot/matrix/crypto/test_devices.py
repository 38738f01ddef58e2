from unpaddedbase64 import encode_base64

from bot.matrix.crypto.devices import read_published
from bot.matrix.crypto.signatures import public_key, signed

USER = "@me:example.org"
MASTER, SIGNER, DEVICE, OTHER = (encode_base64(bytes([number]) * 32) for number in range(1, 5))


def key(seed):
    return {"user_id": USER, "keys": {f"ed25519:{public_key(seed)}": public_key(seed)}}


def published(*, signer_signed_by=MASTER, device_signed_by=SIGNER, **altered):
    device = {
        "user_id": USER,
        "device_id": "D",
        "keys": {"ed25519:D": public_key(DEVICE), "curve25519:D": "c"},
    }
    (own,) = signed(device, USER, DEVICE)["signatures"][USER].values()
    device = signed(device, USER, device_signed_by)
    device["signatures"][USER]["ed25519:D"] = own
    answer = {
        "master_keys": {USER: key(MASTER)},
        "self_signing_keys": {USER: signed(key(SIGNER), USER, signer_signed_by)},
        "device_keys": {USER: {"D": device | altered}},
    }
    found = read_published(answer, USER)
    return len(found.devices), len(found.signed)


def test_a_device_is_signed_only_by_an_unbroken_chain_from_the_identity():
    assert published() == (1, 1)
    assert published(signer_signed_by=OTHER) == (1, 0)
    assert published(device_signed_by=OTHER) == (1, 0)


def test_a_device_whose_keys_were_altered_is_no_device():
    assert published(keys={"ed25519:D": public_key(DEVICE), "curve25519:D": "another"}) == (0, 0)
    assert published(keys="none") == (0, 0)
    assert published(signatures=[]) == (0, 0)
