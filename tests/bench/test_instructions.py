"""A short message costs few instructions. The count does not depend on time."""

import platform
import re

import pytest

from trees import BUILD, SOURCE, run

MESSAGES = 6400


def instructions_in_weft(log):
    """Callgrind's total, less what the benchmark's own loop took."""
    text = run("callgrind_annotate", "--auto=no", "--threshold=100", log).stdout
    total, own = (
        sum(
            int(count.replace(",", ""))
            for count in re.findall(rf"^ *([\d,]+) .*{mark}", text, re.M)
        )
        for mark in ("PROGRAM TOTALS", "instructions.c:")
    )
    assert own > MESSAGES
    return (total - own) / MESSAGES


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the limit is for x86-64")
def test_a_send_and_its_receive_take_under_150_instructions(tmp_path):
    program = tmp_path / "instructions"
    run(BUILD / "bin/mpicc", "-O2", "-g", SOURCE / "bench/instructions.c", "-o", program)
    callgrind = ["valgrind", "-q", "--tool=callgrind", "--toggle-collect=counted_*"]
    callgrind.append(f"--callgrind-out-file={tmp_path}/log%q{{WEFT_RANK}}")
    run(BUILD / "bin/mpirun", "--timeout", 100, "-n", 2, *callgrind, program)
    send, receive = (instructions_in_weft(tmp_path / f"log{rank}") for rank in (0, 1))
    assert min(send, receive) > 20 and send + receive < 150, (send, receive)
