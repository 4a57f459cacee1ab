"""What a profile and a trace say of programs whose calls are known."""

import re
from collections import Counter

import pytest
from profiles import PROFILED, PROGRAMS, calls_in, line_of, positions, profile_of, read, traffic

from trees import BUILD

BARRIERS = {line_of("first barrier"): 2, line_of("second barrier"): 2}


def test_calls_are_counted_by_line_and_summed_up(shell):
    profile = profile_of(shell, f"-n 2 {PROFILED} ring")
    assert (profile["format"], profile["version"], profile["complete"]) == ("weft-profile", 1, True)
    counts = {name[4:]: call["calls"] for name, call in calls_in(profile).items()}
    assert counts == {"Irecv": 6, "Send": 6, "Wait": 6, "Barrier": 4, "Finalize": 2}
    assert positions(profile, "MPI_Barrier") == BARRIERS
    (send,) = (site for site in profile["sites"] if site["call"] == "MPI_Send")
    assert (send["position"], send["function"], send["bytes"]) == (line_of("ring"), "ring", 600)
    (size,) = profile["sizes"]
    assert (size["from_bytes"], size["messages"]["point_to_point"]) == (64, 6)

    by_rank = [sum(rank["mpi_seconds"].values()) for rank in profile["ranks"]]
    assert sum(by_rank) == pytest.approx(sum(site["seconds"] for site in profile["sites"]))
    assert all(0 < by_rank[rank["rank"]] < rank["seconds"] for rank in profile["ranks"])

    summary = profile["summary"]
    assert summary.startswith("weft: profile of 2 ranks over ")
    assert re.search(r"MPI_Send +[\d.]+ .?s +[\d.]+% +6 +600 B\n", summary)
    assert re.search(r"  profiled.c:\d+ in ring\n", summary)
    assert summary.endswith("sizes: 6 of 64 B to 1 KiB\n  written: out.html out.json\n")


@pytest.mark.parametrize("abi", ["standard", "mpich", "openmpi"])
def test_each_kind_of_message_goes_to_its_pair(shell, abi):
    program = BUILD / f"tests/bin/profiled_{abi}"
    if not program.exists():
        pytest.skip("this build has no peers' interfaces")
    profile = profile_of(shell, f"-n 3 {program} kinds reversed")
    all_to_all, neighbour, gathered = 10000, 300, 7
    expected = {
        (0, 1): [all_to_all, neighbour, 2000],
        (0, 2): [all_to_all, *[48] * 5],
        (1, 0): [all_to_all, neighbour, gathered],
        (1, 2): [all_to_all, neighbour, 1000],
        (2, 0): [all_to_all, 4, gathered],
        (2, 1): [all_to_all, neighbour, 2],
    }
    assert traffic(profile) == {pair: (len(sizes), sum(sizes)) for pair, sizes in expected.items()}
    calls = calls_in(profile)
    assert (calls["MPI_Start"]["bytes"], calls["MPI_Allreduce"]["bytes"]) == (240, 48)
    assert (calls["MPI_Send"]["calls"], calls["MPI_Send"]["bytes"]) == (3, 0)
    (named,) = (comm for comm in profile["communicators"] if comm["name"] == "reversed")
    assert (named["size"], named["bytes"]) == (3, 6 * all_to_all + 6 + 48)


@pytest.mark.parametrize("way", ["waitall", "wildcard", "allreduce"])
def test_the_rank_that_is_waited_for_is_named(shell, way):
    profile = profile_of(shell, f"-n 3 {PROFILED} late {way}")
    assert profile["late_ranks"][0] == 2
    assert re.search(r"others wait [\d.]+ m?s for rank 2 on ", profile["summary"])
    waits = {(a, b): seconds for a, b, _, _, seconds in profile["traffic"]["pairs"]}
    assert way == "allreduce" or waits[2, 0] > waits[1, 0]


def test_threads_lose_no_call_and_take_over_from_those_that_ended(shell):
    profile = profile_of(shell, f"-n 2 --trace {PROFILED} threads")
    assert traffic(profile) == {(0, 1): (600, 2400), (1, 0): (600, 2400)}
    assert all(1 <= rank["threads"] <= 3 for rank in profile["ranks"])
    events = read(shell, "out.trace.json")["traceEvents"]
    assert Counter(event["name"] for event in events)["MPI_Sendrecv"] == 1200


def test_pcontrol_pauses_it(shell):
    calls = calls_in(profile_of(shell, f"-n 2 {PROFILED} paused"))
    assert calls.keys() == {"MPI_Start", "MPI_Wait", "MPI_Request_free", "MPI_Finalize"}
    assert calls["MPI_Start"]["bytes"] == 18


def test_a_spawned_world_follows_the_first(shell):
    profile = profile_of(shell, f"-n 1 {PROFILED} spawns")
    assert (profile["size"], traffic(profile)) == (3, {(1, 2): (3, 300), (2, 1): (3, 300)})


def test_programs_that_run_in_turn_add_up(shell):
    profile = profile_of(shell, f"-n 2 sh -c '{PROFILED} ring && {PROFILED} ring'")
    assert (profile["complete"], traffic(profile)[0, 1]) == (True, (6, 600))


def test_a_users_tool_and_the_profile_both_see_each_call(shell):
    shell.output(f"mpicc -g1 {PROGRAMS}/profiled.c {PROGRAMS}/tool.c -o with_tool")
    result = shell.run("mpirun -n 2 --profile ./with_tool ring")
    assert result.stdout == "2 barriers\n" * 2
    assert positions(read(shell, "with_tool.profile.json"), "MPI_Barrier") == BARRIERS


def test_fortrans_calls_are_at_the_programs_lines(shell):
    if not (BUILD / "lib/libweft_fortran.so.1").exists():
        pytest.skip("this build has no Fortran")
    shell.output(f"mpicc -c {PROGRAMS}/tool.c && mpifort -g1 {PROGRAMS}/profiled.f90 tool.o")
    profile = profile_of(shell, "-n 2 ./a.out")
    first, second, last = (line_of(at, "profiled.f90") for at in ["first", "second", "broadcast"])
    assert positions(profile, "MPI_Barrier") == {first: 6, second: 6}
    assert positions(profile, "MPI_Bcast") == {last: 4}
    assert calls_in(profile)["MPI_Bcast"]["bytes"] == 80


def test_a_trace_has_each_call_on_its_ranks_track(shell):
    profile_of(shell, f"-n 2 --trace {PROFILED} ring")
    trace = read(shell, "out.trace.json")
    assert trace["otherData"] == {"format": "weft-trace", "version": 1}
    events = trace["traceEvents"]
    names = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    assert [name.split(" on ")[0] for _, name in sorted(names.items())] == ["rank 0", "rank 1"]
    for rank, process in enumerate(sorted(names)):
        calls = [event for event in events if event["ph"] == "X" and event["pid"] == process]
        order = ["Irecv", "Send", "Wait"] * 3 + ["Barrier", "Barrier", "Finalize"]
        assert [call["name"] for call in calls] == [f"MPI_{name}" for name in order]
        for one, following in zip(calls, calls[1:], strict=False):
            assert 0 < one["ts"] < one["ts"] + one["dur"] < following["ts"] + 0.0005
        site = f"{line_of('ring')} in ring"
        assert calls[1]["args"] == {"site": site, "peer": 1 - rank, "bytes": 100}


def test_a_trace_nests_callbacks_and_folds_polling(shell):
    profile = profile_of(shell, f"-n 1 --trace {PROFILED} nested")
    events = [event for event in read(shell, "out.trace.json")["traceEvents"] if event["ph"] == "X"]
    outer, inner = (
        next(e for e in events if e["name"] == f"MPI_{n}") for n in ["Comm_free", "Barrier"]
    )
    assert outer["ts"] < inner["ts"] < inner["ts"] + inner["dur"] < outer["ts"] + outer["dur"]
    own_seconds = calls_in(profile)["MPI_Comm_free"]["seconds"]
    assert own_seconds == pytest.approx((outer["dur"] - inner["dur"]) / 1e6)
    polls = [event["args"].get("calls", 1) for event in events if event["name"] == "MPI_Iprobe"]
    assert sum(polls) == 20000 > len(polls)


def test_a_full_trace_keeps_its_start_and_says_so(shell):
    profile = profile_of(shell, f"-n 2 --trace -x WEFT_TRACE_LIMIT=400 {PROFILED} ring")
    assert "the trace lacks the last 14 calls" in profile["summary"]
    assert calls_in(profile)["MPI_Send"]["calls"] == 6
    phases = Counter(event["ph"] for event in read(shell, "out.trace.json")["traceEvents"])
    assert (phases["X"], phases["i"]) == (10, 2)
