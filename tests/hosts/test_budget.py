"""What `budget` says of a host, against what the host sends."""

import projects
import pytest

TOLERANCE = 0.05


def assert_total_holds(budget, added):
    print(f"{budget['agent']}: budget {budget['total']}, sent {added}")
    assert budget["total"] == pytest.approx(added, rel=TOLERANCE)


@pytest.mark.parametrize("folder", ["", "api"])
def test_the_files_that_are_sent_are_those_that_are_listed(session, baseline, folder):
    files = projects.with_every_kind_of_file()
    session.write(files)
    session.commit()
    budget = session.budget(folder)
    [request] = session.run(folder=folder)

    markers = set(projects.MARKER.findall(request))
    sent = {path for path in files if projects.marker(path) in markers}
    assert sent == {file["path"] for file in budget["files"]} & files.keys()
    assert_total_holds(budget, session.tokens(request) - baseline(session.host, folder))


@pytest.mark.parametrize("folder", ["", "src"])
def test_the_total_holds_all_that_init_adds(session, baseline, folder):
    session.write(projects.with_work_under_way())
    session.call("ctxdex", "index")
    session.set_up()
    budget = session.budget(folder)
    [request] = session.run(folder=folder)

    listed = {file["path"] for file in budget["files"]}
    assert request.count("MKagents") == 1
    assert request.count("MKhandover") == ("context/HANDOVER.md" in listed)
    # Gemini CLI reads no settings from a subfolder, and leaves only AGENTS.md to ask for the rest.
    assert "MKhandover" in request or (session.host, folder) == ("gemini", "src")
    assert_total_holds(budget, session.tokens(request) - baseline(session.host, folder))


def test_a_long_list_of_skills_is_cut_as_the_host_cuts_it(session, baseline):
    session.write(projects.with_many_skills())
    session.commit()
    budget = session.budget()
    [request] = session.run()

    lost = sum(len(cut["lost"]) for cut in budget["cuts"])
    described = len(set(projects.MARKER.findall(request)))
    assert all(f"skill-{number:03}" in request for number in range(120))
    assert described == (0 if session.host == "codex" else 120 - lost)
    assert_total_holds(budget, session.tokens(request) - baseline(session.host))
