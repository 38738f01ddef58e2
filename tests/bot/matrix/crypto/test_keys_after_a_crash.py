import pytest
from nio.crypto import OutboundGroupSession
from nio.store import SqliteStore
from peewee import OperationalError

from bot.matrix.crypto.devices import Device
from bot.matrix.crypto.keys import MEGOLM, _Machine

ROOM = "!room:example.org"


class Killed(BaseException):
    pass


def machine(folder, name):
    user = f"@{name}:example.org"
    return _Machine(user, "DEVICE", SqliteStore(user, "DEVICE", str(folder), database_name=name))


def room_key_for(bot, phone):
    """The event that carries a new room key over a new channel, and that key's id."""
    public = bot.account.identity_keys
    device = Device(bot.user_id, bot.device_id, public["curve25519"], public["ed25519"])
    assert phone.open_channel(device, {device.user_id: {device.id: bot.new_one_time_keys(1)}})
    key = OutboundGroupSession()
    room_key = {"algorithm": MEGOLM, "room_id": ROOM, "session_id": key.id, "session_key": key.session_key}
    content = phone.wrap([device], room_key)[device.user_id][device.id]
    return {"type": "m.room.encrypted", "sender": phone.user_id, "content": content}, key.id


@pytest.mark.parametrize("write", ["save_account", "save_session", "save_inbound_group_session"])
def test_a_room_key_survives_a_kill_at_any_write_while_it_is_taken_in(tmp_path, write):
    def die(*_):
        raise Killed

    bot = machine(tmp_path, "bot")
    event, key_id = room_key_for(bot, machine(tmp_path, "phone"))
    setattr(bot.store, write, die)
    with pytest.raises(Killed):
        bot.receive([event])

    restarted = machine(tmp_path, "bot")
    restarted.receive([event])  # the homeserver sends again what was not acknowledged

    assert (ROOM, key_id) in restarted.room_keys


@pytest.mark.parametrize("write", ["save_account", "save_session", "save_inbound_group_session"])
def test_a_room_key_that_met_a_full_disk_is_taken_in_when_it_comes_again(tmp_path, write):
    def fail(*_):
        raise OperationalError("database or disk is full")

    bot = machine(tmp_path, "bot")
    event, key_id = room_key_for(bot, machine(tmp_path, "phone"))
    setattr(bot.store, write, fail)
    with pytest.raises(OperationalError):
        bot.receive([event])
    delattr(bot.store, write)

    bot.receive([event])

    assert (ROOM, key_id) in bot.room_keys
    assert (ROOM, key_id) in machine(tmp_path, "bot").room_keys
