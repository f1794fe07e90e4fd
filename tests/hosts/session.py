"""A scratch project with a host in it, and the requests that the host sends."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

HERE = Path(__file__).parent
REPOSITORY = HERE.parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"))
BINARY = TARGET / "debug" / "ctxdex"
PROGRAMS = TARGET / "hosts" / "node_modules" / ".bin"

UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
if os.geteuid() != 0:
    UNSHARE.append("--map-root-user")

# Keys of a request that route it or name its parts, and are not shown to the model.
ENVELOPE = {
    "cache_control",
    "client_metadata",
    "id",
    "internal_chat_message_metadata_passthrough",
    "metadata",
    "prompt_cache_key",
    "role",
    "type",
}
# Session IDs and commit hashes, whose cost differs from run to run.
RANDOM = re.compile(r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{7}\b")


def texts(value: object) -> Iterator[str]:
    """What the model reads in a request of any of the APIs: prose as it is, and tools as JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts(item)
    elif isinstance(value, dict):
        if {"parameters", "parametersJsonSchema", "input_schema"} & value.keys():
            yield json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        else:
            yield from texts([item for key, item in value.items() if key not in ENVELOPE])


class Session:
    """One user of one host, with a home folder of their own and a git repository."""

    def __init__(self, host: str, folder: Path) -> None:
        self.host, self.folder, self.runs = host, folder, 0
        self.project, self.home = folder / "project", folder / "home"
        self.project.mkdir()
        (self.home / "tmp").mkdir(parents=True)
        # Of the hosts' folder, only Node is on the PATH.
        tools = folder / "bin"
        tools.mkdir()
        (tools / "node").symlink_to((PROGRAMS / "node").resolve())
        (tools / "ctxdex").symlink_to(BINARY)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": os.pathsep.join([str(tools), os.defpath]),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "DO_NOT_TRACK": "1",
        }
        self.call("git", "init", "--quiet")

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")

    def set_up(self) -> None:
        """Runs `init`, and gives the approvals that it says the host will ask for."""
        self.call("ctxdex", "init", "--agent", self.host)
        self.commit()
        if self.host == "codex":
            self.run(dialogue=[("Trust all and continue", "2"), (" default ", None)])

    def commit(self) -> None:
        """Claude Code sends `git status`, which is no part of a budget."""
        self.call("git", "add", "--all")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        self.call("git", *identity, "commit", "--quiet", "--allow-empty", "--message=Start")

    def call(self, *command: str, folder: str = "") -> str:
        done = subprocess.run(
            command,
            cwd=self.project / folder,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    def budget(self, folder: str = "") -> dict:
        flags = ["--json", "--agent", self.host, "--tokenizer", "o200k_base"]
        return json.loads(self.call("ctxdex", "budget", *flags, folder=folder))

    def tokens(self, text: str) -> int:
        """By o200k_base. `cargo test` holds ctxdex's count to that of tiktoken."""
        scratch = self.folder / "count"
        scratch.mkdir(exist_ok=True)
        (scratch / "AGENTS.md").write_text(text, encoding="utf-8")
        return json.loads(self.call("ctxdex", "budget", "--json", "-C", str(scratch)))["total"]

    def run(
        self,
        prompt: str = "Say hello.",
        *,
        steps: Sequence[dict] = (),
        folder: str = "",
        resume: bool = False,
        flags: Sequence[str] = (),
        dialogue: Sequence[tuple[str, str | None]] = (),
    ) -> list[str]:
        """The text of each request that offers tools.

        `steps` are the model's replies. With a `dialogue` the host runs in a terminal: each pair
        is a text to wait for, and a line to type.
        """
        self.runs += 1
        out = self.folder / f"run-{self.runs}"
        out.mkdir()
        job = {
            "host": self.host,
            "programs": str(PROGRAMS),
            "project": str(self.project),
            "folder": str(self.project / folder),
            "home": str(self.home),
            "out": str(out),
            "env": {**self.env, "PWD": str(self.project / folder)},
            "prompt": prompt,
            "steps": steps,
            "resume": resume,
            "flags": flags,
            "dialogue": dialogue,
        }
        done = subprocess.run(
            [*UNSHARE, sys.executable, "-B", str(HERE / "sandbox.py")],
            input=json.dumps(job),
            env={"PATH": os.defpath},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        requests = [json.loads(path.read_bytes()) for path in sorted(out.glob("*-turn.json"))]
        return [RANDOM.sub("0", "\n".join(texts(request))) for request in requests]
