"""Drives every tool of both modes with the official MCP client. Run `cargo build` first."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from mcp import Client, StdioServerParameters

REPOSITORY = Path(__file__).parent.parent
BINARY = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target")) / "debug" / "ctxdex"
DECISION = "DEC-20261020_1400-BoldHeron-exponential-backoff-with-jitter"

# For each tool: its arguments, and something that its reply must hold.
DEFAULT = {
    "load_context": ({"task": "add jitter to the retries", "tokens": 600}, DECISION),
    "search_entities": ({"text": "jitter", "limit": 10}, DECISION),
    "get_entity": ({"id": "release-checklist", "section": "Intro"}, "spring tide"),
    "query_entities": ({"kind": "Skill", "category": "process"}, "release-checklist"),
    "context_budget": ({"agent": "claude"}, "CLAUDE.md"),
    "groom_candidates": ({"now": "2029-01-01"}, "WarmOak"),
    "build_packet": (
        {"role": "planner", "objective": "add jitter to the retries", "id": "plan"},
        DECISION,
    ),
    "accept_work": ({"id": "plan", "reply": "Use full jitter."}, "Accepted plan"),
}
DROP_IN = {
    "reindex": ({}, '"entities":9,"events":2,"errors":0'),
    "query_entities": ({"kind": "DecisionRecord", "state": "accepted"}, DECISION),
    "get_entity": ({"id": "BoldHeron"}, '"spec":{'),
    "get_entity_by_path": ({"path": f"context/decisions/{DECISION}.md"}, '"spec":{'),
    "list_entities": ({"kind": "Skill"}, "SKILL-release-checklist"),
    "search_entities": ({"text": "title:jitter OR zzqx"}, DECISION),
    "semantic_status": ({}, '"sqlite_vec_available":false'),
    "semantic_search_entities": ({"text": "why add jitter?"}, '"distance":'),
    "hybrid_search_entities": ({"text": "why add jitter?"}, '"hybrid_score":'),
    "query_events": ({"event_type": "workitem.transitioned"}, "GreyMoss"),
    "list_errors": ({}, "[]"),
    "stats": ({}, '"entities":9,"events":2,"errors":0'),
    "load_context": DEFAULT["load_context"],
}


async def drive(server, handshake, calls):
    """The first text block of each call's reply, by tool."""
    texts = {}
    async with Client(server, mode=handshake, read_timeout_seconds=60) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == list(calls)
        for tool in tools:
            arguments, _ = calls[tool.name]
            Draft7Validator.check_schema(tool.input_schema)
            Draft7Validator(tool.input_schema).validate(arguments)
            result = await client.call_tool(tool.name, arguments)
            assert not result.is_error, result
            assert result.structured_content is None
            texts[tool.name] = result.content[0].text
        refused = await client.call_tool("search_entities", {"text": "x", "limit": "many"})
        assert refused.is_error
    return texts


@pytest.mark.parametrize("handshake", ["legacy", "auto", "2026-07-28"])
@pytest.mark.parametrize(("flags", "calls"), [([], DEFAULT), (["--processkit"], DROP_IN)])
def test_every_tool_answers(tmp_path, handshake, flags, calls):
    root = shutil.copytree(REPOSITORY / "fixtures" / "tidewatch", tmp_path / "project")
    server = StdioServerParameters(command=str(BINARY), args=["mcp", "-C", str(root), *flags])
    for tool, text in asyncio.run(drive(server, handshake, calls)).items():
        assert calls[tool][1] in text, tool
        if calls is DROP_IN and tool != "load_context":
            assert isinstance(json.loads(text), list | dict)
