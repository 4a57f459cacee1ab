"""The generated mpi.h, as compilers see it."""

from collections import Counter

import pytest

from generator import table
from trees import BUILD, run

TABLE = table.load()
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Wcast-qual", "-Werror"]


@pytest.fixture
def compile_text(tmp_path):
    def compile_with(text, standard="c11", *options):
        source = tmp_path / ("probe.cpp" if "++" in standard else "probe.c")
        source.write_text(f"#include <mpi.h>\n#include <mpi.h>\n{text}\n")
        include = f"-I{BUILD}/include"
        run("cc", f"-std={standard}", *STRICT, *options, include, "-c", source, cwd=tmp_path)
        return tmp_path / "probe.o"

    return compile_with


@pytest.mark.parametrize("standard", ["c89", "c99", "c11", "c++98", "c++20"])
def test_every_name_compiles_without_a_warning_and_has_c_linkage(compile_text, standard):
    calls = [prefix + name for name in TABLE.call_names() for prefix in ("", "P")]
    constants = (f"{c.c_type} value_{i} = {c.name};" for i, c in enumerate(TABLE.constants))
    addresses = ", ".join(f"(call_type){name}" for name in calls)
    text = "\n".join(constants)
    text += f"\ntypedef void (*call_type)(void);\ncall_type calls[] = {{{addresses}}};"
    imports = run("nm", "--undefined-only", "--just-symbols", compile_text(text, standard))
    assert set(imports.stdout.split()) == set(calls)


def test_the_extensions_header_has_cuda_and_needs_no_symbol_for_it(compile_text):
    text = """#include <mpi-ext.h>
typedef char cuda_only[2 * (MPIX_CUDA_AWARE_SUPPORT - MPIX_ROCM_AWARE_SUPPORT) - 1];
int ask(int* answer) {
  return MPIX_Query_cuda_support() + MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, answer);
}"""
    symbols = run("nm", compile_text(text, "c89")).stdout
    assert "w MPIX_Query_cuda_support" in symbols and "U MPI" not in symbols


def test_the_legacy_names_cost_nothing_unless_used(compile_text):
    assert run("nm", compile_text("typedef int unused;")).stdout == ""


def test_a_program_can_keep_its_own_legacy_names(compile_text):
    text = "typedef long MPI_Fint;\nMPI_Fint MPI_Comm_c2f(MPI_Comm comm) { return (long)comm; }"
    probe = compile_text(text, "c11", "-DWEFT_NO_LEGACY_NAMES")
    assert " T MPI_Comm_c2f" in run("nm", probe).stdout


def test_a_legacy_profiling_call_forwards_to_a_profiling_call(compile_text):
    probe = compile_text("int f(MPI_Aint* a) { return PMPI_Address(a, a) + PMPI_Op_c2f(MPI_SUM); }")
    imports = run("nm", "--undefined-only", "--just-symbols", probe).stdout.split()
    assert imports == ["PMPI_Get_address", "PMPI_Op_toint"]


def test_special_addresses_raise_no_warning_when_optimised(compile_text):
    text = """int f(MPI_Request* requests, MPI_Comm comm, int* ranks) {
      return MPI_Waitall(2, requests, MPI_STATUSES_IGNORE) +
             MPI_Dist_graph_neighbors(comm, 1, ranks, MPI_UNWEIGHTED, 0, ranks, MPI_WEIGHTS_EMPTY);
    }"""
    assert " T f" in run("nm", compile_text(text, "c11", "-O2")).stdout


def test_a_profiler_built_with_hidden_visibility_still_exports_its_calls(compile_text):
    text = "int MPI_Finalize(void) { return PMPI_Finalize(); }"
    symbols = run("readelf", "--wide", "--syms", compile_text(text, "c11", "-fvisibility=hidden"))
    (line,) = (line for line in symbols.stdout.splitlines() if line.endswith(" MPI_Finalize"))
    assert " DEFAULT " in line


def test_predefined_handles_of_all_types_are_distinct_and_below_4096():
    objects = {name for name in TABLE.types if not name.startswith("MPI_T_")}
    values = [c.value for c in TABLE.constants if c.c_type in objects]
    uses = Counter(int(value, 0) for value in values if not value.startswith("MPI_"))
    assert set(uses.values()) == {1}
    assert min(uses) > 0 and max(uses) < 4096
