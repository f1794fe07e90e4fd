"""What `suggest` adds for a prompt or a file, followed from the hook to the model."""

import json

import pytest
from scripted_model import SUMMARY
from test_setup import COMPACTIONS, FULL

GLAZE = "My celadon glaze is crazing after the reduction firing."
POINTER = "- docs/celadon.md ("
FILES = {
    # A busy machine must not pass for a cold index.
    "ctxdex.toml": "[context.suggest]\nwait_ms = 9000\n",
    "api/AGENTS.md": "MKnested Handlers return typed errors.\n",
    "api/a.sql": "select 1;\n",
    "api/b.sql": "select 2;\n",
    ".cursor/rules/sql.mdc": "---\nglobs: **/*.sql\n---\nMKrule Name every column.\n",
    ".claude/rules/api.md": "---\npaths: ['api/**']\n---\nMKshared Keep queries short.\n",
    "docs/celadon.md": "---\ndescription: Curing crazing in a celadon glaze after a reduction firing\n---\n"
    + "If a celadon glaze is crazing, add silica.\n"
    + "Sieve the slurry twice, and leave it to settle overnight.\n" * 10,
}
RULES = ["MKrule", "MKnested", "MKshared"]

# What lets each host change files without a terminal.
MAY_EDIT = {
    "claude": ["--permission-mode=acceptEdits"],
    "codex": ["-c", 'sandbox_mode="workspace-write"'],
    "copilot-cli": ["--allow-tool=write"],
    "gemini": ["--approval-mode=auto_edit"],
    "opencode": [],
}


@pytest.fixture
def pottery(session):
    session.write(FILES)
    session.set_up()
    return session


def codex_call(tool, arguments):
    return {"tool": "exec", "args": f"text(await tools.{tool}({json.dumps(arguments)}))"}


def read(session, name):
    path = str(session.project / name)
    return {
        "claude": {"tool": "Read", "args": {"file_path": path}},
        "codex": codex_call("exec_command", {"cmd": f"cat {name}"}),
        "copilot-cli": {"tool": "view", "args": {"path": path}},
        "gemini": {"tool": "read_file", "args": {"file_path": name}},
        "opencode": {"tool": "read", "args": {"filePath": path}},
    }[session.host]


def create(session, name):
    path = str(session.project / name)
    return {
        "claude": {"tool": "Write", "args": {"file_path": path, "content": "x"}},
        "codex": codex_call(
            "apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch\n"
        ),
        "copilot-cli": {"tool": "create", "args": {"path": path, "file_text": "x"}},
        "gemini": {"tool": "write_file", "args": {"file_path": name, "content": "x"}},
        "opencode": {"tool": "write", "args": {"filePath": path, "content": "x"}},
    }[session.host]


def counts(request):
    return [request.count(rule) for rule in RULES]


def test_small_talk_adds_nothing_and_pointers_and_rules_arrive_once(pottery):
    reads = [read(pottery, name) for name in ("api/a.sql", "api/b.sql", "api/a.sql")]
    first, *_, last = pottery.run("Good morning, how are you?", steps=reads)
    assert "Project documents" not in first
    assert "From the project's" not in first
    assert counts(last) == [1, 1, 1]

    last = pottery.run(GLAZE, resume=True, steps=reads[:1])[-1]
    assert (last.count(POINTER), last.count("MKrule")) == (1, 1)


def test_a_new_file_brings_its_rules_and_a_read_is_recorded(pottery):
    steps = [create(pottery, "api/new.sql"), read(pottery, "docs/celadon.md")]
    last = pottery.run(steps=steps, flags=MAY_EDIT[pottery.host])[-1]
    assert (pottery.project / "api/new.sql").exists()
    assert counts(last) == [1, 1, 1]

    usage = json.loads(pottery.call("ctxdex", "usage", "--json"))
    assert [used["path"] for used in usage["documents"] if used["read"]] == ["docs/celadon.md"]


def test_a_rule_arrives_again_after_a_compaction(pottery):
    touch = read(pottery, "api/a.sql")
    summary = [{"text": SUMMARY}] if pottery.host in ("claude", "codex", "copilot-cli") else []
    if pottery.host in COMPACTIONS:
        ready, command, done = COMPACTIONS[pottery.host]
        earlier = [touch, {"text": "Wedged."}, {"text": "Thrown.", "input_tokens": 20_000}]
        dialogue = [
            (ready, "Wedge the clay."),
            ("Wedged.", "Throw the bowls."),
            ("Thrown.", command),
            (done, "Go ahead."),
            ("Glazed.", None),
        ]
        steps = [*earlier, *summary, touch, {"text": "Glazed."}]
        *_, before_touch, last = pottery.run(steps=steps, dialogue=dialogue)
    else:
        pottery.run(steps=[touch, FULL])
        pottery.run("Go on.", resume=True, steps=summary)
        *_, before_touch, last = pottery.run("Go ahead.", resume=True, steps=[touch])
    assert SUMMARY in last
    assert (before_touch.count("MKrule"), last.count("MKrule")) == (1, 1)


SUBAGENTS = {
    "claude": {
        "tool": "Agent",
        "args": {"description": "Help", "prompt": "MKtask", "run_in_background": False},
    },
    "codex": {
        "tool": "spawn_agent",
        "args": {"task_name": "help", "message": "MKtask", "fork_turns": "none"},
    },
    "copilot-cli": {
        "tool": "task",
        "args": {
            "name": "help",
            "description": "Help",
            "prompt": "MKtask",
            "agent_type": "general-purpose",
            "mode": "sync",
        },
    },
}


@pytest.mark.parametrize("host", SUBAGENTS)
def test_a_subagent_gets_a_short_opening(pottery):
    pottery.write({"context/HANDOVER.md": "MKhandover The kiln is loaded.\n"})
    # Codex runs the two at once, and ends with the parent.
    pause = [codex_call("exec_command", {"cmd": "sleep 5"})] * 2 * (pottery.host == "codex")
    requests = pottery.run(steps=[SUBAGENTS[pottery.host], *pause])
    own = [request for request in requests if "MKtask" in request and "MKhandover" not in request]
    assert "- context/HANDOVER.md (" in own[0]
