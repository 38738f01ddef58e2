"""Whether two descriptions are of the same weights. A server repeats a path as it was typed at its start."""

import re

_AND = " + "
_SIZED = re.compile(r"(.*?)(?: \((\w+ parameters, \w+ bytes)\))?", re.S)
_HUB_CACHE = re.compile(r"models--(.+?)--(.+)")
# As in Qwen3-14B-Q4_K_M.gguf. Tools write a name such as model.gguf for every model alike.
_NAMES_A_MODEL = re.compile(r"[-_.x]\d+(\.\d+)?[bm][-_.]", re.I)


def described(*paths: str, parameters: object = None, size: object = None) -> str:
    """A model's file, folder or repository, and then those of its adapters."""
    return _AND.join(paths) + (f" ({parameters} parameters, {size} bytes)" if size else "")


def has_size(description: str) -> bool:
    return bool(_read(description)[1])


def short_name(description: str) -> str:
    names = (_repository(parts) or parts or [""] for parts in _read(description)[0])
    return _AND.join(parts[-1].removesuffix(".gguf") for parts in names)


def same_weights(one: str, other: str) -> bool:
    (paths, size), (other_paths, other_size) = _read(one), _read(other)
    sized = bool(size and other_size)
    if len(paths) != len(other_paths) or (sized and size != other_size):
        return False
    return all(_same_path(*pair, sized=sized) for pair in zip(paths, other_paths, strict=True))


def _read(description: str) -> tuple[list[list[str]], str | None]:
    found = _SIZED.fullmatch(description)
    assert found
    return [_parts(path) for path in found[1].split(_AND)], found[2]


def _parts(path: str) -> list[str]:
    """A path from the root begins with an empty part, so that it is the end of no other."""
    parts = [""] if path.startswith(("/", "\\")) else []
    for part in re.split(r"[/\\]", path):
        if part == ".." and any(parts):
            parts.pop()
        elif part not in ("", ".", "..", "~"):
            parts.append(part)
    return parts


def _repository(parts: list[str]) -> list[str] | None:
    """Of a whole snapshot in Hugging Face's cache, which is how vLLM names a repository when it is offline."""
    found = parts[-2:-1] == ["snapshots"] and len(parts) > 2 and _HUB_CACHE.fullmatch(parts[-3])
    return list(found.groups()) if found else None


def _same_path(one: list[str], other: list[str], *, sized: bool) -> bool:
    shorter, longer = sorted((one, other), key=len)
    if not shorter:
        return not longer
    if longer[-len(shorter) :] == shorter or _repository(longer) == shorter:
        return True
    # Two tunings of one model are of the same size, so that alone says nothing.
    return sized and one[-1] == other[-1] and bool(_NAMES_A_MODEL.search(one[-1]))
