"""What we know of a room that we are in."""

from dataclasses import dataclass, field

from bot.matrix.client.api import Json

STATE_TYPES = [
    "m.room.member",
    "m.room.encryption",
    "m.room.join_rules",
    "m.room.history_visibility",
    "m.room.tombstone",
]


@dataclass(slots=True)
class Room:
    id: str
    encrypted: bool = False
    members: dict[str, Json] = field(default_factory=dict)  # the member events of the joined and the invited
    by_invitation: bool = True
    world_readable: bool = False
    successor: str | None = None  # it was upgraded to that room, and apps hide it

    def apply(self, event: Json) -> bool:
        """Whether the event was one of those that bear on who reads there."""
        subject, content = event.get("state_key"), event.get("content", {})
        match event.get("type"), subject:
            case "m.room.member", str(user) if content.get("membership") in ("join", "invite"):
                self.members[user] = event
            case "m.room.member", str(user):
                self.members.pop(user, None)
            case "m.room.encryption", "":
                self.encrypted = True
            case "m.room.join_rules", "":
                self.by_invitation = content.get("join_rule") in ("invite", "knock", "private")
            case "m.room.history_visibility", "":
                self.world_readable = content.get("history_visibility") == "world_readable"
            case "m.room.tombstone", "":
                successor = content.get("replacement_room")
                self.successor = successor if isinstance(successor, str) else None
            case _:
                return False
        return True

    def has_joined(self, user: str) -> bool:
        return user in self.members and self.members[user]["content"]["membership"] == "join"

    def name_of(self, user: str) -> str:
        return str(self.members.get(user, {}).get("content", {}).get("displayname") or user)

    def is_between(self, *users: str) -> bool:
        return self.members.keys() == set(users)

    @property
    def open_to_all(self) -> bool:
        return not self.encrypted and (self.world_readable or not self.by_invitation)
