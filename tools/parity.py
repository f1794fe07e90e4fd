#!/usr/bin/env python3
"""Replay calls recorded from processkit's server against `ctxdex mcp --processkit`.

    tools/parity.py CALLS CORPORA [--binary target/release/ctxdex]

CALLS holds NAME.jsonl.xz files, with one {tool, arguments, result} a line. CORPORA holds the tree
that each was recorded on, as NAME/ or NAME.tar.xz. Trees are copied, never written to.

An answer must be upstream's, but for the differences in docs/processkit.md. Those that concern
single files are checked against the files themselves. Exits 1 if anything else differs.
"""

import argparse
import json
import lzma
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Json = Any

ROW_FIELDS = [
    "id",
    "kind",
    "title",
    "state",
    "created",
    "updated",
    "path",
    "storage_location",
    "api_version",
]
EVENT_FIELDS = ["id", "timestamp", "event_type", "actor", "subject", "summary"]
DATE_FIELDS = {"created", "updated", "timestamp"}
OPTIONAL_FIELDS = {"spec_json", "v1_finding_id", "v1_trace"}


class Mismatch(Exception):
    """An answer differs from upstream's, and no documented difference explains it."""


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise Mismatch(complaint)


class Server:
    """The drop-in, past its handshake."""

    def __init__(self, binary: Path, root: Path) -> None:
        command = [str(binary), "-C", str(root), "mcp", "--processkit"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        client = {"name": "parity", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)

    def request(self, method: str, **params: Json) -> Json:
        assert self.process.stdin and self.process.stdout
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool: str, arguments: Json) -> tuple[Json, bool]:
        """The value of a reply, and whether a limit cut it."""
        result = self.request("tools/call", name=tool, arguments=arguments)
        value, *remarks = (block["text"] for block in result["content"])
        expect(not result.get("isError"), value)
        return json.loads(value), any(
            re.search(r"^\d+ of \d+;", text, re.MULTILINE) for text in remarks
        )


@dataclass
class Losses:
    """The entities that upstream drops without a word, found from the files."""

    ids: set[str]
    doubled: set[str]
    entities: int
    events: int

    @classmethod
    def of(cls, root: Path, errors: Json) -> "Losses":
        broken = {error["path"] for error in errors if error["rule"] == "frontmatter"}
        lost, seen = set(), Counter[str]()
        for path in (root / "context").rglob("*.md"):
            name, text = path.relative_to(root).as_posix(), path.read_text()
            header = text.split("\n---")[0] if text.startswith("---") else ""
            found = re.search(r"^\s*id: ['\"]?([\w.-]+)", header, re.MULTILINE)
            if found and not name.startswith(("context/skills/", "context/templates/")):
                seen[found[1]] += 1
                if name in broken or "apiVersion:" not in header:
                    lost.add(found[1])
        for manifest in root.glob("context/archives/**/*.json"):
            seen.update(entity["id"] for entity in json.loads(manifest.read_text())["entities"])
        doubled = {name for name, count in seen.items() if count > 1}
        extra = len(lost) + sum(seen[name] - 1 for name in doubled)
        return cls(lost, doubled, extra, sum(name.startswith("LOG-") for name in lost))

    def explains(self, row: Json) -> bool:
        return row["id"] in self.ids | self.doubled


def instant(text: str | None) -> datetime | None:
    time = datetime.fromisoformat(text) if text else None
    return time and time.replace(tzinfo=time.tzinfo or UTC)


def same_fields(theirs: Json, ours: Json, fields: list[str]) -> None:
    expect(set(theirs) - OPTIONAL_FIELDS <= set(ours), f"fields are missing from {ours}")
    for field in fields:
        if field not in theirs or (field == "title" and theirs[field] is None):
            continue
        one, other = theirs[field], ours[field]
        if field in DATE_FIELDS:
            one, other = instant(one), instant(other)
        expect(one == other, f"{field} of {theirs['id']} is {other!r}, not {one!r}")


@dataclass
class Replay:
    """Each comparison returns the documented difference that it met, if any."""

    server: Server
    losses: Losses

    def compare(self, tool: str, arguments: Json, theirs: Json) -> str | None:
        ours, is_cut = self.server.call(tool, arguments)
        match tool:
            case "query_entities" | "list_entities":
                return self.listing(arguments, theirs, ours, is_cut, ROW_FIELDS, "created")
            case "query_events":
                return self.listing(arguments, theirs, ours, is_cut, EVENT_FIELDS, "timestamp")
            case "get_entity" | "get_entity_by_path":
                return self.entity(
                    arguments.get("id") or Path(arguments["path"]).stem, theirs, ours
                )
            case "search_entities":
                return self.search(arguments, theirs, ours, is_cut)
            case "stats" | "reindex":
                return self.counts(tool, theirs, ours)
            case "list_errors":
                expect(
                    is_cut or {it["path"] for it in theirs} <= {it["path"] for it in ours},
                    "lost errors",
                )
                return "errors that upstream hides" if ours != theirs else None
            case "semantic_status":
                expect(set(theirs) <= set(ours), "fields are missing")
            case _:
                for pair in zip(theirs, ours, strict=False):
                    same_fields(*pair, [])
        return "another ranker"

    def listing(
        self, arguments: Json, theirs: Json, ours: Json, is_cut: bool, fields: list[str], date: str
    ) -> str | None:
        if arguments.get("kind") == "Skill":
            expect(ours and all(row["kind"] == "Skill" for row in ours), "no skills")
            return "skills are indexed"
        dates = [instant(row[date]) or datetime.min.replace(tzinfo=UTC) for row in ours]
        expect(dates == sorted(dates, reverse=True), "not newest first")
        expect(
            not is_cut or len(ours) == len(theirs), f"cut at {len(ours)} rows, not {len(theirs)}"
        )
        known, found = ({row["id"]: row for row in rows} for rows in (theirs, ours))
        reasons = set()
        for name, row in (known | found).items():
            if self.losses.explains(row):
                expect(name in found or is_cut, f"{name} is missing")
                reasons.add("files that upstream loses")
            elif name in known and name in found:
                same_fields(known[name], row, fields)
            else:
                # Only the day on which a limit falls may differ: by ties, or by dates sorted as text.
                time, ends = (
                    instant(row[date]),
                    [instant(rows[-1][date]) for rows in (theirs, ours) if rows],
                )
                is_at_end = time and any(end and time.date() <= end.date() for end in ends)
                expect(is_cut and is_at_end, f"{name} is in only one of the lists")
                reasons.add("ties and date order at the limit")
        return min(reasons, default=None)

    def entity(self, typed: str, theirs: Json, ours: Json) -> str | None:
        if "error" in theirs and "error" in ours:
            expect(
                ("ambiguous" in theirs["error"]) == ("ambiguous" in ours["error"]), ours["error"]
            )
            return None
        if "error" in theirs:
            if ours["kind"] == "Skill" or self.losses.explains(ours):
                return (
                    "skills are indexed" if ours["kind"] == "Skill" else "files that upstream loses"
                )
            expect(
                typed.split("-")[-1].lower() == ours["id"].split("-")[2].lower(),
                f"found {ours['id']}",
            )
            return "word pairs resolve"
        if "error" in ours:
            expect(typed.lower() in theirs["id"].split("-")[3:], ours["error"])
            return "no stranger for a path"
        if theirs["id"] in self.losses.doubled and theirs["storage_location"] != "live":
            expect(
                ours["id"] == theirs["id"] and ours["storage_location"] == "live",
                "not the live file",
            )
            return "a live file beats the archive"
        same_fields(theirs, ours, [*ROW_FIELDS, "spec"])
        labels = [json.loads(row["labels_json"] or "null") for row in (theirs, ours)]
        expect(labels[0] == labels[1], "labels differ")
        return None

    def search(self, arguments: Json, theirs: Json, ours: Json, is_cut: bool) -> str | None:
        if re.fullmatch(r"u[0-9a-f]{4}", arguments["text"]):
            return "JSON escapes are no words"
        if is_cut:
            expect(len(ours) == min(arguments.get("limit", 50), 100), f"cut at {len(ours)} rows")
        found = {row["id"]: row for row in ours}
        for row in (row for row in theirs if not self.losses.explains(row)):
            if row["id"] in found:
                same_fields(row, found[row["id"]], ROW_FIELDS)
            elif not is_cut:
                excluded = arguments["text"].partition(" NOT ")[2].lower()
                entity, _ = self.server.call("get_entity", {"id": row["id"]})
                expect(
                    excluded and excluded in json.dumps(entity).lower(), f"{row['id']} is missing"
                )
        if set(found) == {row["id"] for row in theirs}:
            return None
        return "another ranker" if is_cut else "search sees more words"

    def counts(self, tool: str, theirs: Json, ours: Json) -> str | None:
        expect(set(theirs) <= set(ours), "fields are missing")
        # Upstream's reindex, unlike its stats, counts both files of a doubled ID.
        extra = len(self.losses.ids) if tool == "reindex" else self.losses.entities
        expect(ours["entities"] == theirs["entities"] + extra, f"{ours['entities']} entities")
        expect(ours["events"] == theirs["events"] + self.losses.events, f"{ours['events']} events")
        return "files that upstream loses" if self.losses.entities else None


def copy_tree(corpora: Path, name: str, scratch: Path) -> Path:
    if (corpora / name).is_dir():
        shutil.copytree(corpora / name, scratch / name)
    else:
        shutil.unpack_archive(corpora / f"{name}.tar.xz", scratch, filter="data")
    return scratch / name


def replay(recording: Path, root: Path, binary: Path) -> Iterator[str]:
    """The verdict on each call."""
    server = Server(binary, root)
    with server.process, lzma.open(recording, "rt") as lines:
        errors, _ = server.call("list_errors", {"limit": 500})
        judge = Replay(server, Losses.of(root, errors))
        for call in map(json.loads, lines):
            try:
                yield judge.compare(call["tool"], call["arguments"], call["result"]) or "the same"
            except Mismatch as mismatch:
                print(f"{root.name}: {call['tool']} {json.dumps(call['arguments'])}: {mismatch}")
                yield "MISMATCH"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("calls", type=Path)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/ctxdex"))
    options = parser.parse_args()
    verdicts = Counter[str]()
    for recording in sorted(options.calls.glob("*.jsonl.xz")):
        with tempfile.TemporaryDirectory() as scratch:
            root = copy_tree(
                options.corpora, recording.name.removesuffix(".jsonl.xz"), Path(scratch)
            )
            verdicts.update(replay(recording, root, options.binary.resolve()))
    for verdict, count in verdicts.most_common():
        print(f"{count:5}  {verdict}")
    print(f"{verdicts.total():5}  calls")
    return 1 if verdicts["MISMATCH"] or not verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
