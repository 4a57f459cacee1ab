"""`weft info` and `weft doctor` on one host. test_cluster.py has the routes between hosts."""

import json
import re

import pytest

from trees import BUILD


def notes(text):
    """Each finding that needs attention, on one line with its cure."""
    return [" ".join(note.split()) for note in re.findall(r"^NOTE(.*\n(?: {21}.*\n)+)", text, re.M)]


def note_on(subject, text):
    (note,) = [note for note in notes(text) if note.startswith(subject)]
    return note


def test_json_has_each_setting_with_its_value_and_origin(shell):
    facts = json.loads(shell.output("WEFT_SSH='a \"b\"' WEFT_TRANSPORTS=tcp weft info --json"))
    assert (facts["format"], facts["version"], facts["prefix"]) == ("weft-info", 1, str(BUILD))
    assert f"Weft {facts['release']}\n" == shell.output("weft --version")
    settings = {row["name"]: (row["value"], row["origin"]) for row in facts["settings"]}
    assert settings["WEFT_SSH"] == ('a "b"', "environment")
    assert settings["WEFT_BIND"] == ("auto", "default")
    assert list(settings) == re.findall(r"^WEFT_\w+", shell.output("weft info"), re.M)
    assert [row["name"] for row in facts["transports"] if row["on"]] == ["tcp"]


def test_a_filter_that_forbids_single_copy_is_named(shell):
    shell.need("$forbid true")
    assert re.search(
        r"shm +on +single copy: process_vm_readv is", shell.output("$forbid weft info")
    )
    assert "seccomp filter" in (note := note_on("single copy", shell.output("$forbid weft doctor")))
    assert "--cap-add" in note


def test_weft_first_on_the_path_needs_no_cure(shell):
    said = shell.output(f"LD_LIBRARY_PATH={BUILD}/lib weft doctor")
    assert f"PATH finds those in {BUILD}/bin\n" in said and "no other MPI in" in said


def test_another_mpi_earlier_on_a_path_is_named_and_the_cure_works(shell):
    (shell.folder / "other").mkdir()
    for name in ("mpirun", "mpicc", "libmpi.so.40"):
        shell.script(f"other/{name}", "")
    start = "export PATH=$PWD/other:$PATH LD_LIBRARY_PATH=/usr:$PWD/other;"
    said = shell.output(f"{start} weft doctor")
    assert f"libmpi.so.40 in {shell.folder}/other " in note_on("libraries", said)
    finding, _, cure = note_on("programs", said).partition(" Put Weft first: ")
    assert finding.endswith(f"another MPI's mpirun, mpicc in {shell.folder}/other")
    assert "PATH finds those in" in shell.output(f"{start} {cure}; unset LD_AUDIT; weft doctor")


def test_a_bound_shell_is_named(shell):
    if "all 1 CPUs" in shell.output("weft doctor"):
        pytest.skip("this host has one CPU")
    cpu = json.loads(shell.output("weft info --json"))["cpus"][0]
    assert "only 1 of the host's" in note_on("cores", shell.output(f"taskset -c {cpu} weft doctor"))


def test_each_host_is_checked(shell, login):
    shell.need("$forbid true")
    (shell.folder / "before_login").write_text(
        f'test $host = a || set -- {shell.environment["forbid"]} "$@"\n'
    )
    shell.need("unshare -Urn true")
    result = shell.run("unshare -Urn weft doctor --hosts a,b")
    assert "seccomp filter (b) " in note_on("single copy", result.stdout)
    assert result.stdout.count("backtraces") == 1
