"""Skills: folders with a SKILL.md, whose instructions a job can bind."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from runner.config import RunnerConfig
from runner.run import Failure

MAX_SKILL_BYTES = 100_000

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)


@dataclass(frozen=True, slots=True)
class Skill:
    name: str
    instructions: str
    tools: tuple[str, ...] | None  # None: it does not narrow the job's tools


def load_skills(names: tuple[str, ...], config: RunnerConfig) -> list[Skill]:
    if not names:
        return []
    folder = config.agent.skills_dir
    if folder is None:
        raise Failure("There are no skills. Set `skills_dir` under `[agent]` in the config.")
    # Names are looked up, never joined to a path.
    files = {path.parent.name.casefold(): path for path in sorted(folder.glob("*/SKILL.md"))}
    for name in names:
        if name.casefold() not in files:
            near = get_close_matches(name.casefold()[:100], files, n=1)
            hint = f"Did you mean `skill={near[0]}`?" if near else f"Skills: {', '.join(files) or 'none'}."
            raise Failure(f"There is no skill `{name}`. {hint}")
    return [_read(files[name.casefold()]) for name in names]


def _read(path: Path) -> Skill:
    import yaml

    name = path.parent.name
    try:
        if path.stat().st_size > MAX_SKILL_BYTES:
            raise Failure(f"The SKILL.md of `{name}` is over {MAX_SKILL_BYTES // 1000} KB. Shorten it.")
        text = path.read_text(encoding="utf-8-sig")
        front = _FRONT_MATTER.match(text)
        fields = (yaml.safe_load(front[1]) if front else None) or {}
    except (OSError, UnicodeError, yaml.YAMLError) as error:
        raise Failure(f"The SKILL.md of `{name}` cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(fields, dict):
        raise Failure(f"The front matter in the SKILL.md of `{name}` must be lines of `key: value`.")
    tools = fields.get("allowed-tools")
    if tools is not None:
        words = " ".join(map(str, tools)) if isinstance(tools, list) else str(tools)
        tools = tuple(words.casefold().replace(",", " ").split())
    return Skill(name, text[front.end() if front else 0 :].strip(), tools)
