"""Crashes and exceptions under other launchers, and beside other runtimes' own handlers."""

import shutil
import sys
from pathlib import Path

import pytest
from jobs import messages

from trees import BUILD

PYTHON = """
from mpi4py import MPI
import atexit, sys, time
world = MPI.COMM_WORLD
log = open(f"log{world.rank}", "w")
log.write("kept")
"""


@pytest.fixture
def python(shell):
    """Debian's mpi4py, which was built for Open MPI."""
    if not (BUILD / "lib/weft/openmpi/libmpi.so.40").exists():
        pytest.skip("the peers' binary interfaces are not built")

    def run(text, start="solver.py", ranks=2):
        (shell.folder / "solver.py").write_text(PYTHON + text)
        return shell.run(f"mpirun -n {ranks} {sys.executable} -B {start}")

    return run


@pytest.mark.parametrize("start", ["solver.py", "-m solver"])
def test_an_uncaught_exception_ends_the_job(shell, python, start):
    result = python("print(world.rank); 1 / (1 - world.rank)\ntime.sleep(100)", start)
    assert result.returncode == 1 and "1\n" in result.stdout and "Traceback" in result.stderr
    assert messages(result) == [
        "rank 1: uncaught Python exception at solver.py:7 (ZeroDivisionError)"
    ]
    assert (shell.folder / "log1").read_text() == "kept"


def test_it_does_so_even_if_the_interpreters_shutdown_waits(python):
    waits = "class Closer:\n  def __del__(self, wait=world.Barrier): wait()\ncloser = Closer()\n"
    result = python(waits + "assert world.rank == 0\ntime.sleep(100)")
    assert result.returncode == 1 and "(AssertionError)" in messages(result)[0]


def test_an_exception_that_was_dealt_with_ends_nothing(python):
    # A console sets sys.last_value, as pytest does.
    result = python("import code\nif world.rank: code.InteractiveInterpreter().runsource('1/0')")
    assert (result.returncode, messages(result)) == (0, [])


def test_under_another_launcher_one_rank_of_the_host_reports(shell):
    result = shell.run("ulimit -c 0; mpiexec.hydra -n 3 $crasher all")
    (message,) = messages(result)
    assert result.returncode != 0 and "was killed by SIGSEGV" in message and "crasher.c:" in message


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_keeps_its_own_report(shell, sanitizer):
    shell.output(f"mpicc -fsanitize={sanitizer} {Path(__file__).with_name('crasher.c')} -o checked")
    result = shell.run("mpirun -n 2 setarch -R ./checked fault")
    assert "Sanitizer: SEGV on unknown address" in result.stderr
    assert len(messages(result)) == 1


JAVA = """
public class Main {
  static native void start();
  static int length(String text) { return text.length(); }
  public static void main(String[] words) {
    System.load(words[0]);
    start();
    int caught = 0;
    for (int i = 1; i <= 100000; i++) {
      try { length(i % 50000 == 0 ? null : "x"); } catch (NullPointerException e) { caught++; }
    }
    try { main(null, 0); } catch (StackOverflowError e) { caught++; }
    System.out.println(caught);
  }
  static int main(String[] words, int depth) { return main(words, depth + 1) + 1; }
}
"""


def test_a_java_machine_keeps_the_faults_that_it_relies_on(shell):
    if not shutil.which("javac"):
        pytest.skip("there is no Java")
    (shell.folder / "Main.java").write_text(JAVA)
    start = "void Java_Main_start(void) { MPI_Init(0, 0); MPI_Finalize(); }"
    (shell.folder / "start.c").write_text(f"#include <mpi.h>\n{start}\n")
    shell.output("mpicc -shared -fPIC start.c -o start.so")
    assert shell.output("mpirun -n 1 java -XX:-UsePerfData Main.java $PWD/start.so") == "3\n"
