"""Where a profile is written, and what happens when the job or the writing fails."""

import os

import pytest
from profiles import PROFILED, calls_in, files, line_of, positions, profile_of, read, traffic

from trees import SOURCE

RING = f"-n 2 {PROFILED} ring"


def test_without_the_option_there_is_nothing(shell):
    assert shell.output(f"mpirun {RING}") == ""
    assert files(shell) == []


def test_a_name_that_mpirun_chooses_replaces_nothing(shell):
    (shell.folder / "folder").mkdir()
    (shell.folder / "profiled_standard.profile.json").write_text("earlier")
    result = shell.run(f"mpirun --profile {RING} && mpirun --profile-output folder {RING}")
    assert (
        "written: profiled_standard.profile.2.html profiled_standard.profile.2.json"
        in result.stderr
    )
    assert (shell.folder / "profiled_standard.profile.json").read_text() == "earlier"
    assert read(shell, "folder/profiled_standard.profile.json")["size"] == 2


def test_a_name_that_the_user_gives_is_replaced(shell):
    (shell.folder / "out.html").write_text("earlier")
    assert shell.run(f"mpirun --profile-output=out.html -n 1 {PROFILED} ring").returncode == 0
    assert shell.run(f"mpirun --trace --profile-output=out.html {RING}").returncode == 0
    assert files(shell) == ["out.html", "out.json", "out.trace.json"]
    assert read(shell, "out.json")["size"] == 2


def test_a_file_of_the_users_beside_that_name_is_not(shell):
    (shell.folder / "out.json").write_text("input")
    result = shell.run(f"mpirun --profile-output=out {RING}")
    assert result.returncode == 1 and "out.json, which is no profile" in result.stderr
    assert (shell.folder / "out.json").read_text() == "input"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no/such", "No such file or directory"),
        ("taken", "Is a directory"),
        ("x" * 300, "too long"),
    ],
    ids=["missing", "folder", "long"],
)
def test_a_place_that_cannot_be_written_starts_no_rank(shell, name, cause):
    (shell.folder / "taken.json").mkdir()
    result = shell.run(f"mpirun --profile-output {name} -n 1 touch started")
    assert result.returncode == 1
    assert result.stderr.startswith(f"weft: cannot write the profile to {name}.")
    assert cause in result.stderr
    assert files(shell) == ["taken.json"]


def test_a_place_that_has_gone_leaves_the_summary_and_a_failure(shell):
    (shell.folder / "gone").mkdir()
    result = shell.run(f"mpirun --profile-output gone/out -n 1 sh -c 'rmdir gone; {PROFILED} ring'")
    assert result.returncode == 1
    assert "MPI_Send" in result.stderr
    assert "cannot write the profile to gone/out.html: No such file" in result.stderr


def test_a_full_disk_loses_no_earlier_file(shell):
    (shell.folder / "small").mkdir()
    mount = "mount -t tmpfs -o size=8k none small"
    shell.need(f"unshare -rm {mount}")
    script = (
        f"{mount}; echo earlier >small/out.html; mpirun --profile-output small/out.html {RING}; "
        "echo $?; ls small; cat small/out.html"
    )
    result = shell.run(f"unshare -rm sh -c '{script}'")
    assert "small/out.html: No space left on device" in result.stderr
    assert result.stdout.split() == ["1", "out.html", "earlier"]


@pytest.mark.parametrize(("way", "status"), [("abort", 3), ("kill", 137)])
def test_a_job_that_dies_has_its_profile_up_to_there(shell, way, status):
    (shell.folder / "out.json").write_text("earlier")
    result = shell.run(f"mpirun -n 2 --trace --profile-output out.json {PROFILED} dies {way}")
    assert result.returncode == status
    assert "profile of a job that did not end well" in result.stderr
    assert "2 of the ranks did not finish MPI_Finalize" in result.stderr
    assert (shell.folder / "out.json").read_text() == "earlier"
    profile = read(shell, "out.partial.json")
    assert (profile["complete"], traffic(profile)[0, 1]) == (False, (3, 300))
    assert calls_in(profile)["MPI_Sendrecv"]["calls"] == 1
    assert "MPI_Sendrecv" in {
        e["name"] for e in read(shell, "out.partial.trace.json")["traceEvents"]
    }


def test_a_job_without_mpi_is_told_so(shell):
    result = shell.run("mpirun --trace -n 2 true")
    assert (result.returncode, files(shell)) == (0, [])
    assert result.stderr == "weft: there is no profile, as no rank has started MPI through Weft\n"


def test_without_mpirun_the_setting_is_answered(shell):
    result = shell.run(f"WEFT_PROFILE=1 {PROFILED} ring")
    assert (result.returncode, files(shell)) == (0, [])
    assert result.stderr == "weft: no profile is recorded: that takes Weft's own mpirun\n"


def test_other_hosts_need_not_share_a_file(shell, login):
    """The program is in a file system that only its own host has, and mpirun's folder is hidden."""
    (shell.folder / "private").mkdir()
    shell.need("unshare -rm true")
    shell.script(
        "isolated",
        f"""#!/bin/sh
exec unshare -rm sh -ec 'mount -t tmpfs none {shell.folder}/private
  cp {PROFILED} {shell.folder}/private; mount -t tmpfs none {shell.folder}/results
  exec {shell.folder}/login "$@"' - "$@"
""",
    )
    (shell.folder / "results").mkdir()
    result = shell.run(
        f"WEFT_SSH=$PWD/isolated mpirun -H a,b --trace --profile-output results/out "
        f"$PWD/private/{PROFILED.name} ring"
    )
    assert result.returncode == 0, result
    profile = read(shell, "results/out.json")
    assert traffic(profile) == {(0, 1): (3, 300), (1, 0): (3, 300)}
    assert positions(profile, "MPI_Send") == {line_of("ring"): 6}
    assert {rank["host"] for rank in profile["ranks"]} == {os.uname().nodename}
    events = read(shell, "results/out.trace.json")["traceEvents"]
    assert sum(event["ph"] == "X" for event in events) == 24


def test_the_manual_names_every_field(shell):
    def names(value):
        items = value.items() if isinstance(value, dict) else []
        inner = value if isinstance(value, list) else [item for _, item in items]
        return {name for name, _ in items}.union(*map(names, inner))

    profile_of(shell, RING)
    manual = (SOURCE / "docs/profiling.md").read_text()
    assert {name for name in names(read(shell, "out.json")) if f"`{name}`" not in manual} == set()
