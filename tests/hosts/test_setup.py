"""What `init` sets up, followed from the hook and the server to the model."""

import projects
import pytest
from scripted_model import SUMMARY

SEARCH = {"tool": "search_entities", "args": {"text": "celadon"}}
# Claude Code fetches a tool's schema first, and Codex's model calls tools from JavaScript.
SEARCHES = {
    "claude": [
        {"tool": "ToolSearch", "args": {"query": "select:mcp__ctxdex__search_entities"}},
        SEARCH,
    ],
    "codex": [
        {
            "tool": "exec",
            "args": 'text(await tools.mcp__ctxdex__search_entities({text: "celadon"}))',
        }
    ],
}
# A reply that is said to have filled the window, which makes a host compact.
FULL = {"text": "The window is full.", "input_tokens": 990_000}
# The hosts that get the opening back from a prompt hook, which only a terminal shows: what is on the
# screen when they are ready, the command that compacts, and what is there when it is done.
COMPACTIONS = {
    "copilot-cli": ("? help", "/compact", "Compaction completed"),
    "gemini": ("Type your message", "/compress", "compressed from"),
}


@pytest.fixture
def pottery(session):
    session.write(projects.with_work_under_way())
    session.set_up()
    return session


def search(session):
    return SEARCHES.get(session.host, [SEARCH])


def test_a_search_needs_no_approval_and_a_resumed_session_has_the_opening_once(pottery):
    first, *_, last = pottery.run(steps=search(pottery))
    assert (first.count("MKhandover"), first.count("MKwork")) == (1, 1)
    assert "MKfound" not in first
    assert "MKfound" in last

    [resumed] = pottery.run("Go on.", resume=True)
    assert "MKfound" in resumed
    assert resumed.count("MKhandover") == 1


def compact_and_search(session):
    """The last request of a session that is compacted, and then searches."""
    # Some hosts ask for the summary in a request that looks like any other turn.
    summary = [{"text": SUMMARY}] if session.host in ("claude", "codex", "copilot-cli") else []
    if session.host not in COMPACTIONS:
        session.run(steps=[FULL])
        session.run("Go on.", resume=True, steps=summary)
        return session.run("Glaze the bowls.", resume=True, steps=search(session))[-1]
    ready, command, done = COMPACTIONS[session.host]
    earlier = [{"text": "Wedged."}, {"text": "Thrown.", "input_tokens": 20_000}]
    dialogue = [
        (ready, "Wedge the clay."),
        ("Wedged.", "Throw the bowls."),
        ("Thrown.", command),
        (done, "Glaze the bowls."),
        ("Glazed.", None),
    ]
    steps = [*earlier, *summary, *search(session), {"text": "Glazed."}]
    return session.run(steps=steps, dialogue=dialogue)[-1]


def test_the_opening_and_the_server_are_there_after_a_compaction(pottery):
    last = compact_and_search(pottery)
    assert SUMMARY in last
    assert last.count("MKhandover") == 1
    assert "MKfound" in last


@pytest.mark.parametrize("host", ["claude"])
def test_a_tool_that_writes_is_not_granted(pottery):
    arguments = {"role": "planner", "objective": "Glaze the bowls", "output": "packet.json"}
    steps = [
        {"tool": "ToolSearch", "args": {"query": "select:mcp__ctxdex__build_packet"}},
        {"tool": "build_packet", "args": arguments},
    ]
    assert "permissions to use mcp__ctxdex__build_packet" in pottery.run(steps=steps)[-1]
    assert not (pottery.project / "packet.json").exists()


@pytest.mark.parametrize(
    ("host", "folder"), [("claude", ""), ("claude", "src"), ("copilot-cli", "")]
)
def test_beside_a_claude_md_each_host_gets_everything_once(session, folder):
    session.write({**projects.with_work_under_way(), "CLAUDE.md": "MKclaude Be brief.\n"})
    session.call("ctxdex", "init", "--agent", "claude,copilot")
    [request] = session.run(folder=folder)
    assert [request.count(word) for word in ("MKclaude", "MKagents", "MKhandover")] == [1, 1, 1]
