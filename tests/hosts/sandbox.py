"""Runs one host once, beside the scripted model. `session.py` starts this in new namespaces."""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

from launch import HOSTS
from scripted_model import ScriptedModel, Step

PATIENCE_SECONDS = 180
SETTLING_SECONDS = 1.0
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def bring_up_loopback() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("refusing to run: there is a network interface other than loopback")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


class Terminal:
    """A host in tmux. Every wait is for something to appear, so a slow machine only delays."""

    def __init__(self, command: list[str], folder: str, env: dict[str, str]) -> None:
        self.env = env
        self.tmux("new-session", "-d", "-x", "140", "-y", "50", "-c", folder, *command)

    def tmux(self, *arguments: str) -> str:
        own_server = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self.env['TMPDIR']}/tmux"]
        return subprocess.check_output([*own_server, *arguments], env=self.env, text=True)

    def wait_for(self, text: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (screen := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                sys.exit(f"never saw {text!r} in:\n{screen}")
            time.sleep(0.2)
        time.sleep(SETTLING_SECONDS)

    def enter(self, text: str) -> None:
        """Keys that arrive together are taken for pasted text, in which Enter submits nothing."""
        self.tmux("send-keys", "-l", text)
        self.wait_for(text)
        self.tmux("send-keys", "Enter")


def main(job: dict) -> int:
    bring_up_loopback()
    model = ScriptedModel(Path(job["out"]), [Step(**step) for step in job["steps"]])
    threading.Thread(target=model.serve_forever, daemon=True).start()

    prepare = HOSTS[job["host"]]
    launch = prepare(model.url, Path(job["home"]), Path(job["project"]))
    env = {**job["env"], **launch.env}
    command = [str(Path(job["programs"]) / prepare.__name__), *launch.args, *job["flags"]]
    if job["dialogue"]:
        terminal = Terminal(command, job["folder"], env)
        for awaited, typed in job["dialogue"]:
            terminal.wait_for(awaited)
            if typed is not None:
                terminal.enter(typed)
        return 0  # The host ends with the process namespace.
    command += [*(launch.resumed if job["resume"] else launch.headless), job["prompt"]]
    return subprocess.run(
        command,
        cwd=job["folder"],
        env=env,
        stdin=subprocess.DEVNULL,
        timeout=PATIENCE_SECONDS,
        check=False,
    ).returncode


if __name__ == "__main__":
    sys.exit(main(json.load(sys.stdin)))
