"""API tokens. Each is shown once, and only its hash is kept."""

import hashlib
import secrets

from commands.core.context import Context
from commands.core.reply import Caller, Reply
from commands.grammar import parse_name
from scheduler.model.refusal import Refusal
from scheduler.model.token import Token
from scheduler.notifications.words import block, code, escape, iso, moment, series
from scheduler.settings import Settings


def caller_with(token: Token, settings: Settings) -> Caller:
    """The config may have changed since the token was made, so its workspaces are checked each time."""
    fit = frozenset(name for name in token.workspaces or () if not _unfit(name, settings))
    return Caller(
        user=settings.first_operator,
        via_api=True,
        workspaces=None if token.workspaces is None else fit,
        may_write=token.writes,
    )


def token_hash(secret: str) -> str:
    """A token has 256 random bits, so a fast hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


async def new_token(
    context: Context, name: str, workspaces: tuple[str, ...] | None, *, writes: bool
) -> Reply:
    transaction = await context.write(wake=False)
    token = Token(parse_name(name), workspaces, transaction.now, writes)
    for workspace in workspaces or ():
        if why := _unfit(workspace, context.settings):
            raise Refusal("invalid", why)
    if token.name in await _by_name(context):
        raise Refusal(
            "conflict",
            f"There is a token {code(token.name)} already. To end it: `nightbell token revoke {token.name}`",
        )
    secret = f"nb_{secrets.token_hex(32)}"
    await transaction.db.tokens.put(token_hash(secret), token)
    text = (
        f"✅ The token {code(token.name)} is for {_reach(token)}. It is shown only now:\n\n{block(secret)}\n\n"
        f"Send it as `Authorization: Bearer TOKEN` to {code(f'{context.settings.public_url}/api')}"
    )
    return Reply(text, {"token": _view(token), "secret": secret})


async def list_tokens(context: Context) -> Reply:
    tokens = [token for _, (_, token) in sorted((await _by_name(context)).items())]
    zone = await context.zone()
    lines = [
        f"{escape(token.name)} · {_reach(token)} · made {moment(token.made_at, zone, context.now)}"
        for token in tokens
    ]
    none = "There are no tokens, so the API is off. To make one: `nightbell token new NAME --workspace app`"
    return Reply("\n".join(lines) or none, {"tokens": list(map(_view, tokens))})


async def revoke_token(context: Context, name: str) -> Reply:
    transaction = await context.write(wake=False)
    if (found := (await _by_name(context)).get(parse_name(name))) is None:
        raise Refusal("not_found", f"There is no token {code(name)}. See `nightbell token list`")
    hashed, token = found
    await transaction.db.tokens.delete(hashed)
    return Reply(
        f"✅ The token {code(token.name)} is revoked. Jobs that it made stay.", {"token": _view(token)}
    )


async def _by_name(context: Context) -> dict[str, tuple[str, Token]]:
    return {token.name: (hashed, token) for hashed, token in (await context.db.tokens.all()).items()}


def _reach(token: Token) -> str:
    if token.workspaces is None:
        return "everything"
    if not token.workspaces:
        return "the metrics only"
    rights = "with writing" if token.writes else "where its own jobs only read"
    return f"{series([code(name) for name in token.workspaces])}, {rights}"


def _view(token: Token) -> dict[str, object]:
    return {
        "name": token.name,
        "workspaces": token.workspaces,
        "writes": token.writes or token.workspaces is None,
        "made_at": iso(token.made_at),
    }


def _unfit(workspace: str, settings: Settings) -> str | None:
    known = settings.runner.workspaces
    if workspace not in known:
        names = series([code(name) for name in known]) or "none"
        return f"The config's `[workspaces]` has no {code(workspace)}. It has {names}."
    if known[workspace].scripts_unconfined:
        return f"Scripts in {code(workspace)} run unconfined, so no token can be limited to it. Use `--all`"
    return None
