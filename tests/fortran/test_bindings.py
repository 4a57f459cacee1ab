"""Programs built with Weft's own mpifort."""

import re
from dataclasses import replace

import pytest
from compilers import BINDINGS, MPIRUN, Wrappers

from generator import coverage, table
from trees import BUILD, run

WEFT = Wrappers(BUILD / "bin/mpifort", BUILD / "bin/mpicc")
LIBRARY = BUILD / "lib/libweft_fortran.so.1"


@pytest.mark.parametrize("binding", BINDINGS)
@pytest.mark.parametrize("name", ["arguments", "callbacks", "files", "recovery", "spawn"])
def test_a_program_passes(tmp_path, name, binding):
    WEFT.assert_passes(tmp_path, name, binding)


@pytest.mark.parametrize(
    ("name", "binding"), [("arguments", 90), ("arguments", 2008), ("sections", 2008)]
)
def test_optimised_code_passes_and_leaves_no_memory_faults(tmp_path, name, binding):
    options = ("-O2", "-fsanitize=address")  # which also checks the library's malloc and memcpy
    replace(WEFT, options=options).assert_passes(tmp_path, name, binding)


def test_the_special_addresses_hold_in_a_program_at_a_fixed_address(tmp_path):
    replace(WEFT, options=("-fno-pie", "-no-pie")).assert_passes(tmp_path, "files", 90)


def test_an_mpi_1_program_in_fixed_form_passes(tmp_path):
    replace(WEFT, fortran=BUILD / "bin/mpif77").assert_old_program_passes(tmp_path)


@pytest.mark.parametrize("binding", BINDINGS)
def test_a_preloaded_c_profiler_sees_each_call_once(tmp_path, binding):
    WEFT.assert_profiler_sees_each_call_once(tmp_path, binding)


def test_libraries_that_are_opened_apart_share_the_special_addresses(tmp_path):
    (tmp_path / "part.f90").write_text("""
        subroutine add(value) bind(C)
          use mpi
          integer :: value, ierror
          call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
        end subroutine""")
    (tmp_path / "main.c").write_text("""
        #include <dlfcn.h>
        #include <mpi.h>
        int main(int argc, char** argv) {
          int value = 1;
          MPI_Init(&argc, &argv);
          for (int i = 1; i < argc; ++i) {
            ((void (*)(int*))dlsym(dlopen(argv[i], RTLD_NOW | RTLD_LOCAL), "add"))(&value);
          }
          MPI_Finalize();
          return value != 4;
        }""")
    for name in "first.so", "second.so":
        run(WEFT.fortran, "-shared", "-fPIC", "part.f90", "-o", name, cwd=tmp_path)
    run(WEFT.c, "main.c", "-o", "main", cwd=tmp_path)
    run(*MPIRUN, "-n", 2, "./main", "./first.so", "./second.so", cwd=tmp_path)


@pytest.mark.parametrize(
    ("module", "statement"),
    [
        ("mpi", "call MPI_Barrier(MPI_COMM_WORLD)"),
        ("mpi", "call MPI_Get_address(i, i, i)"),
        ("mpi_f08", "call MPI_Barrier(MPI_INTEGER)"),
        ("mpi_f08", "call MPI_Comm_rank(MPI_COMM_WORLD, 0)"),
    ],
)
def test_the_modules_refuse_wrong_arguments(tmp_path, module, statement):
    (tmp_path / "wrong.f90").write_text(f"use {module}\ninteger i\n{statement}\nend\n")
    result = run(WEFT.fortran, "-fsyntax-only", "wrong.f90", cwd=tmp_path, check=False)
    assert result.returncode != 0 and "wrong.f90:3" in result.stderr


@pytest.mark.parametrize("line", ["include 'mpif.h'", "use mpi", "use mpi_f08"])
@pytest.mark.parametrize("suffix", ["f", "f90"])
def test_the_bindings_give_no_warnings_in_either_source_form(tmp_path, line, suffix):
    source = tmp_path / f"quiet.{suffix}"
    source.write_text(f"      program quiet\n      {line}\n      print *, MPI_VERSION\n      end\n")
    run(WEFT.fortran, "-std=f2008", "-Wall", "-Werror", "-fsyntax-only", source)


def test_each_call_of_the_c_library_has_its_procedures_and_no_other_has():
    exported = coverage.exports(LIBRARY).keys()
    in_c = coverage.exports(BUILD / "lib/libmpi_abi.so.1").keys()
    for call in table.load().call_names():
        is_wanted = call in in_c and not re.search("^MPI_T_|_(to|from)int$", call)
        for name in call.lower(), f"p{call.lower()}":
            assert (f"{name}_f08_" in exported or f"{name}_f08ts_" in exported) == is_wanted, name
            assert (f"{name}_" in exported) == (is_wanted and not call.endswith("_c")), name


def test_each_procedure_that_the_modules_declare_is_exported_if_its_call_is():
    source = (BUILD / "lib/weft/fortran/sources/modules.f90").read_text()
    source = re.sub(r"abstract interface.*?end interface", "", source, flags=re.S)
    declared = set(re.findall(r"^ *(?:subroutine|function) (P?MPI_\w+)\(", source, flags=re.M))
    exported = coverage.exports(LIBRARY).keys()
    absent = set(table.load().call_names()) - coverage.exports(BUILD / "lib/libmpi_abi.so.1").keys()
    assert len(declared) > 2000
    for name in declared:
        assert f"{name.lower()}_" in exported or re.sub("^P|_f08(ts)?$", "", name) in absent, name
