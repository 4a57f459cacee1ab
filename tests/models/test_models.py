"""Checks the protocol models exhaustively with spin, and that each model can fail."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest


def search(folder, model, *defines):
    shutil.copy(Path(__file__).parent / model, folder)
    commands = [
        ["spin", *(f"-D{define}" for define in defines), "-a", model],
        ["cc", "-O0", "-w", "-DSAFETY", "-o", "pan", "pan.c"],
        ["./pan", "-m100000"],
    ]
    for command in commands:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=120, check=True
        )
    assert "max search depth too small" not in done.stdout
    return done.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ("bell.pml",),
        ("queue.pml", "WRITERS=1"),
        ("queue.pml", "WRITERS=2"),
        ("agreement.pml",),
        ("deadlock.pml",),
        ("deadlock.pml", "STORES"),
    ],
)
def test_the_protocol_holds_in_every_interleaving(tmp_path, arguments):
    report = search(tmp_path, *arguments)
    assert "errors: 0" in report
    assert "Search not completed" not in report


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (("bell.pml", "NO_NAP"), "invalid end state"),
        (("bell.pml", "SHORT_NAP"), "invalid end state"),
        (("bell.pml", "NO_LOOK_AFTER_ARMING"), "invalid end state"),
        (("queue.pml", "WRITERS=1", "NO_SECOND_LOOK"), "invalid end state"),
        (("queue.pml", "WRITERS=1", "STAMP_FIRST"), "assertion violated"),
        (("queue.pml", "WRITERS=1", "FREE_EARLY"), "assertion violated"),
        (("agreement.pml", "ONE_PASS"), "assertion violated"),
        (("deadlock.pml", "ONE_SNAPSHOT"), "assertion violated"),
        (("deadlock.pml", "OVERLAPPING"), "assertion violated"),
        (("deadlock.pml", "NO_COUNTS"), "assertion violated"),
        (("deadlock.pml", "NO_SERVICE"), "assertion violated"),
        (("deadlock.pml", "ENDS_EARLY"), "assertion violated"),
        (("deadlock.pml", "STORES", "NO_SECOND_LOOK"), "assertion violated"),
        (("deadlock.pml", "STORES", "STEPS=3", "NO_MARKS"), "assertion violated"),
        (("agreement.pml", "ALWAYS_WAIT"), "invalid end state"),
    ],
)
def test_a_broken_protocol_is_caught(tmp_path, arguments, fault):
    assert re.search(rf"^pan:1: {fault}", search(tmp_path, *arguments), re.MULTILINE)
