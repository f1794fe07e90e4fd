"""Runs each test on each host. `.ci/run` installs the hosts; without them, the tests are skipped."""

import subprocess
from collections.abc import Callable

import pytest
from launch import HOSTS
from session import PROGRAMS, UNSHARE, Session


@pytest.fixture(params=HOSTS)
def host(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="session")
def new_session(tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Session]:
    """Hosts send paths, so every session's folder has a name of the same cost."""
    if not PROGRAMS.exists():
        pytest.skip("the hosts are not installed: see docs/agents.md")
    if subprocess.run([*UNSHARE, "true"], check=False).returncode != 0:
        pytest.skip("this machine allows no namespaces, and no host is run without them")
    return lambda host: Session(host, tmp_path_factory.mktemp("session"))


@pytest.fixture
def session(host: str, new_session: Callable[[str], Session]) -> Session:
    return new_session(host)


@pytest.fixture(scope="session")
def baseline(new_session: Callable[[str], Session]) -> Callable[[str, str], int]:
    """The tokens of a host's first request in an empty project, started in one of its folders."""
    known: dict[tuple[str, str], int] = {}

    def tokens(host: str, folder: str = "") -> int:
        if (host, folder) not in known:
            empty = new_session(host)
            (empty.project / folder).mkdir(exist_ok=True)
            empty.commit()
            known[host, folder] = empty.tokens(empty.run(folder=folder)[0])
        return known[host, folder]

    return tokens
