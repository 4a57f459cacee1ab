"""Checkpoints and restarts, with CRIU."""

import os
import signal

import pytest
from jobs import finish, wait_until
from travellers import TRANSPORTS, Job, Travellers, need_criu, wrap_criu

SAVED = 75


@pytest.fixture(autouse=True)
def criu(shell):
    need_criu(shell)


def kill(job):
    job.signal("KILL")
    job.status()
    wait_until(lambda: not job.shell.processes())


def restart(shell, options=""):
    return Travellers(shell, command=f"weft restart saved {options}")


def contents(shell):
    return sorted(path.name.partition("-")[0] for path in (shell.folder / "saved").iterdir())


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_job_that_is_saved_and_ended_goes_on_with_nothing_lost_or_repeated(shell, transport):
    shell.environment |= TRANSPORTS[transport]
    job = Travellers(shell, arguments="threads")
    job.must("checkpoint", "saved --end")
    assert job.status() == SAVED
    restart(shell).finish(has_all_input=False)


def test_files_that_grew_after_the_checkpoint_are_rewound_and_their_ends_kept(shell, login):
    job = Travellers(shell, wrapper="timeout --foreground 100")
    job.must("checkpoint", "saved")
    job.goes_on()
    job.must("checkpoint", "saved")
    assert contents(shell) == ["images", "lock", "manifest"]
    assert "still running" in shell.run("weft restart saved").stderr
    job.goes_on(4)
    kill(job)
    grown = (shell.folder / "rounds-1").read_text()
    again = restart(shell, "-H a:1,b:2")
    assert grown.endswith((shell.folder / "rounds-1.after-checkpoint").read_text())
    assert "records.after-checkpoint" in job.err.read_text()
    assert "another job" not in again.must("status").stdout
    again.finish(prints_each_round_once=False, has_all_input=False)


def test_a_damaged_checkpoint_is_refused_by_name_and_no_file_is_touched(shell):
    job = Travellers(shell)
    job.must("checkpoint", "saved")
    job.goes_on(4)
    kill(job)
    records = (shell.folder / "records").read_bytes()
    pages = next(shell.folder.glob("saved/images-*/1/pages-*.img"))
    sound = pages.read_bytes()
    middle = len(sound) // 2
    flipped = sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1 :]
    own = shell.folder / "rounds-2"
    for file, damaged, text in [
        (pages, flipped, "its checksum is wrong"),
        (pages, sound[:middle], f"it has {middle} bytes"),
        (pages, None, "No such file"),
        (own, b"", "has only 0 now"),
        (own, None, "cannot be found"),
    ]:
        before = file.read_bytes()
        file.unlink() if damaged is None else file.write_bytes(damaged)
        result = shell.run("weft restart saved")
        assert result.returncode == 1 and str(file) in result.stderr and text in result.stderr
        assert (shell.folder / "records").read_bytes() == records
        file.write_bytes(before)
    restart(shell).finish(prints_each_round_once=False, has_all_input=False)


@pytest.mark.parametrize("is_first", [True, False])
def test_a_kill_half_way_leaves_the_last_good_checkpoint_or_none(shell, is_first):
    shell.script("pause", '#!/bin/sh\ntest "$CRTOOLS_SCRIPT_ACTION" != post-dump || sleep 99\n')
    wrap_criu(shell, 'test -e hold && set -- "$@" --action-script "$PWD/pause"')
    job = Travellers(shell)
    if not is_first:
        job.must("checkpoint", "saved")
    (shell.folder / "hold").touch()
    command = shell.start(f"weft checkpoint {job.pid} saved")
    wait_until(lambda: shell.named("sleep"))
    kill(job)
    assert finish(command).returncode != 0
    (shell.folder / "hold").unlink()
    if is_first:
        assert "holds no finished checkpoint" in shell.run("weft restart saved").stderr
        return
    again = restart(shell)
    again.must("checkpoint", "saved")
    assert contents(shell) == ["images", "lock", "manifest"]
    again.finish(prints_each_round_once=False, has_all_input=False)


def test_a_restart_beside_the_running_job_or_with_another_program_touches_no_file(shell):
    shell.output("cp /usr/bin/timeout own")
    job = Travellers(shell, wrapper="./own --foreground 100")
    job.must("checkpoint", "saved")
    job.goes_on()
    assert "is the job still running?" in shell.run("cp -a saved copy; weft restart copy").stderr
    job.finish()
    assert "/own, which has changed" in shell.run("echo >>own; weft restart saved").stderr
    assert not list(shell.folder.glob("*.after-checkpoint"))


def test_a_folder_must_be_private_and_its_links_are_not_followed(shell):
    shell.output("mkdir -p saved mine/0; touch mine/0/kept; chmod g+w saved")
    (shell.folder / f"saved/images-{0:016}").symlink_to("../mine")
    job = Travellers(shell)
    job.refuses("checkpoint", "saved", "chmod go-w")
    shell.output("chmod go-w saved")
    job.must("checkpoint", "saved")
    assert (shell.folder / "mine/0/kept").exists()
    job.finish()


def test_a_restart_ends_if_it_cannot_log_in_and_keeps_earlier_output(shell):
    job = Job(
        shell,
        "mpirun --migratable -n 2 sh -c 'echo $$; $actor init ready system=./wait finalize' 9>lock",
    )
    job.goes_on(0)
    wait_until(lambda: job.out.read_text().count("ready") == 2)
    assert {"300", "301"} <= set(job.out.read_text().split())
    job.must("checkpoint", "saved --end")
    assert job.status() == SAVED
    (shell.folder / "log").write_text("earlier\n")
    result = shell.run("WEFT_SSH=false weft restart saved -H far:2 -outfile-pattern log")
    assert result.returncode == 1 and "cannot restart" in result.stderr and "far" in result.stderr
    assert (shell.folder / "log").read_text() == "earlier\n"


def test_a_checkpoint_that_fails_leaves_the_job_running(shell):
    wrap_criu(shell, 'test "$1" = dump && { echo "Error: no room"; exit 1; }')
    job = Travellers(shell)
    job.refuses("checkpoint", "saved --end", "Error: no room")
    assert contents(shell) == ["lock"]
    job.goes_on()
    job.finish()


def test_a_signal_saves_the_job_and_one_that_ends_jobs_ends_it(shell):
    job = Travellers(shell, "--checkpoint-on TERM saved")
    os.killpg(job.process.pid, signal.SIGTERM)
    assert job.status() == SAVED, job.err.read_text()
    again = restart(shell, "--checkpoint-on USR1 ./saved/")
    again.signal("USR1")
    wait_until(lambda: "saved the job" in job.err.read_text())
    again.goes_on()
    again.finish(has_all_input=False)


def test_input_that_was_unread_a_later_program_and_the_status_survive(shell):
    script = (
        "$actor init barrier ready system=./wait finalize; $actor init check finalize; cat; exit 9"
    )
    (shell.folder / "input").write_text("unread\n")
    job = Job(shell, f"mpirun --migratable -n 1 sh -c '{script}' <input")
    wait_until(lambda: "ready" in job.out.read_text())
    job.must("checkpoint", "saved --end")
    assert job.status() == SAVED
    (shell.folder / "go").touch()
    result = shell.run("weft restart saved")
    assert (result.returncode, result.stdout) == (9, "checked 1\nunread\n"), result
