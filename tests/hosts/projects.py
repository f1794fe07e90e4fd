"""Projects in which every file has a marker word of its own, so that a request shows which were sent."""

import re

MARKER = re.compile(r"MK[a-z0-9]+")
PROSE = (
    "Let the kiln cool overnight, and note each firing in the log before you unload the shelves."
)


def marker(path: str) -> str:
    return "MK" + re.sub("[^a-z0-9]", "", path.lower())


def plain(path: str, more: str = "") -> tuple[str, str]:
    return path, f"{marker(path)} {PROSE}\n{more}"


def rule(path: str, fields: str) -> tuple[str, str]:
    return path, f"---\n{fields}\ndescription: {marker(path)}\n---\n{marker(path)} {PROSE}\n"


def described(path: str, fields: str = "") -> tuple[str, str]:
    """A skill or a sub-agent. Codex lists only its name, so the marker is there too."""
    name = marker(path)
    return path, f"---\nname: {name}\ndescription: {name} {PROSE}\n{fields}---\n\nThe body.\n"


def instruction_files() -> list[tuple[str, str]]:
    imports = (
        "\n<!-- A note for maintainers. -->\n\n@docs/hop1.md\n\n"
        "See @docs/comma.md, then (@docs/bracket.md) and `@docs/span.md`.\n\n"
        "```\n@docs/fence.md\n```\n\n@docs/anchor.md#top\n\n@docs/data.json\n\n"
        "@docs/picture.png\n\n[A link](docs/link.md)\n\n@AGENTS.md\n"
    )
    files = [
        plain("CLAUDE.md", imports),
        plain("AGENTS.md", "\n@docs/byagents.md\n"),
        plain(
            "GEMINI.md", "\n@docs/hop1.md\n\n@docs/twice.md\n\n@docs/twice.md\n\n@docs/gone.md\n"
        ),
        plain("CLAUDE.local.md"),
        plain(".claude/CLAUDE.md"),
        plain(".github/copilot-instructions.md"),
        plain("api/CLAUDE.md", "\n@near.md\n\n@../docs/far.md\n"),
        plain("api/near.md"),
        plain("api/AGENTS.md"),
        plain("api/GEMINI.md"),
        plain("api/v2/AGENTS.md"),
        plain("docs/data.json"),
        plain("docs/picture.png"),
    ]
    files += [plain(f"docs/hop{hop}.md", f"\n@hop{hop + 1}.md\n") for hop in range(1, 10)]
    imported = ["comma", "bracket", "span", "fence", "anchor", "link", "byagents", "twice", "far"]
    return files + [plain(f"docs/{name}.md") for name in imported]


def rules() -> list[tuple[str, str]]:
    return [
        plain(".claude/rules/always.md"),
        rule(".claude/rules/sql.md", 'paths: ["**/*.sql"]'),
        rule(".claude/rules/star.md", 'paths: ["**"]'),
        rule(".claude/rules/stars.md", 'paths: ["**/*"]'),
        rule(".claude/rules/empty.md", "paths: []"),
        plain("api/.claude/rules/near.md"),
        plain(".github/instructions/none.instructions.md"),
        rule(".github/instructions/all.instructions.md", 'applyTo: "**"'),
        rule(".github/instructions/sql.instructions.md", 'applyTo: "**/*.sql"'),
    ]


def listed_files() -> list[tuple[str, str]]:
    role = ".codex/agents/role.toml"
    files = [
        described(".claude/skills/manual/SKILL.md", "disable-model-invocation: true\n"),
        described(".claude/skills/scoped/SKILL.md", 'paths: ["**/*.sql"]\n'),
        described(".claude/skills/when/SKILL.md", "when_to_use: Before a firing.\n"),
        described(".claude/skills/group/nested/SKILL.md"),
        plain(".claude/skills/bare/SKILL.md"),
        plain(".claude/commands/go.md"),
        described(".agents/skills/group/nested/SKILL.md"),
        described(".agents/skills/manual/SKILL.md", "disable-model-invocation: true\n"),
        described(".claude/agents/helper.md"),
        described(".github/agents/helper.agent.md"),
        described(".opencode/agents/helper.md", "mode: subagent\n"),
        described(".opencode/agents/main.md", "mode: primary\n"),
        (
            role,
            f'name = "role"\ndescription = "{marker(role)}"\ndeveloper_instructions = "Help."\n',
        ),
    ]
    for folder in "", "api/":
        hosts = ["agents", "claude", "codex", "gemini", "github", "opencode"]
        files += [described(f"{folder}.{host}/skills/own/SKILL.md") for host in hosts]
    return files


def with_every_kind_of_file() -> dict[str, str]:
    always_load = "[context.budget.always_load]\nfiles = ['AGENTS.md', 'notes/always.md']\n"
    others = [("ctxdex.toml", always_load), plain("notes/always.md")]
    return dict(instruction_files() + rules() + listed_files() + others)


def with_many_skills() -> dict[str, str]:
    files = {}
    for folder in ".agents", ".claude":
        for number in range(120):
            name = f"skill-{number:03}"
            text = f"---\nname: {name}\ndescription: MK{number} {PROSE} {PROSE} {PROSE}\n---\n"
            files[f"{folder}/skills/{name}/SKILL.md"] = text
    return files


def with_work_under_way() -> dict[str, str]:
    return {
        "AGENTS.md": "# Pottery\n\nMKagents Wedge the clay before you throw it.\n",
        "context/HANDOVER.md": "# Handover\n\nMKhandover The bowls are ready to glaze.\n",
        "context/work/shelves.md": "---\nstatus: doing\n---\n# MKwork Replace the shelves\n",
        "context/notes/celadon.md": "# Celadon\n\nMKfound Celadon needs a reducing fire.\n",
        "src/kiln.py": "CONE = 10\n",
    }
