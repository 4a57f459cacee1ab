"""What the built libraries export and import."""

import re

import exported_names
import pytest

from generator import coverage, table
from trees import BUILD, SOURCE, run

CALLS = set(table.load().call_names())
# Those of mpi-ext.h.
QUERIES = {"MPIX_Query_cuda_support", "MPIX_GPU_query_support"}
INTERFACE = BUILD / "lib/libmpi_abi.so.1"
CORE = BUILD / "lib/libweft.so"


def calls_exported():
    """The rest is what the Fortran library needs."""
    symbols = coverage.exports(INTERFACE)
    private = ("weft_fortran_", "weft_body_", "weft_observed_")
    return {name: s for name, s in symbols.items() if not name.startswith(private)}


def test_the_interface_exports_only_calls_of_the_table():
    names = calls_exported().keys()
    assert "MPI_Init" in names
    assert {name.removeprefix("P") for name in names} - CALLS == QUERIES


def test_every_call_is_exported_and_tested():
    gaps = coverage.gaps_of_build(BUILD)
    assert gaps.not_exported == []
    assert gaps.not_tested == []


def test_the_interface_has_the_standard_soname_and_no_symbol_versions():
    # A program linked here must also load with any other library of the standard ABI.
    assert "soname: [libmpi_abi.so.1]" in run("readelf", "--dynamic", INTERFACE).stdout
    assert {symbol.version for symbol in coverage.exports(INTERFACE).values()} == {""}


def test_each_call_is_a_weak_alias_of_its_profiling_name():
    symbols = calls_exported()
    for name in {name.removeprefix("P") for name in symbols}:
        call, profiled = symbols[name], symbols[f"P{name}"]
        assert (call.letter, profiled.letter, call.address) == ("W", "T", profiled.address), name


@pytest.mark.parametrize("library", [INTERFACE, CORE], ids=lambda path: path.name)
def test_a_library_binds_to_no_call_at_run_time(library):
    relocations = run("readelf", "--wide", "--relocs", library).stdout
    imports = run("nm", "--dynamic", "--undefined-only", library).stdout
    assert re.findall(r"\bP?MPI_\w+", relocations + imports) == []


def calls_made_in(code):
    """In a definition, a type stands before the name."""
    found = re.findall(r"(\w*)\s*\b(P?MPI_\w+)\s*\(", re.sub(r"(?m)^\s*#pragma.*", ";", code))
    return [
        name
        for before, name in found
        if before in {"", "return", "else", "do"} and name.removeprefix("P") in CALLS
    ]


def test_the_source_makes_no_call():
    # The compiler binds a call of PMPI_X within the library, so it leaves no trace in the tables.
    sample = "int PMPI_Send(int a) { f(MPI_Wtime()); return PMPI_Ssend(a); }"
    assert calls_made_in(sample) == ["MPI_Wtime", "PMPI_Ssend"]
    for path, code in coverage.code_under(SOURCE / "src"):
        is_above = path.relative_to(SOURCE).parts[1] in {"fortran", "cxx", "cli"}
        assert is_above or calls_made_in(code) == [], path


def test_the_core_exports_only_its_own_names_under_one_private_version():
    symbols = coverage.exports(CORE).values()
    (version,) = {symbol.version for symbol in symbols}
    assert version.startswith("WEFT_PRIVATE")
    assert [symbol.name for symbol in symbols if "weft" not in symbol.name] == []


@pytest.mark.parametrize("name", sorted(path.name for path in exported_names.LISTS.iterdir()))
def test_no_name_has_disappeared(name):
    cache = (BUILD / "CMakeCache.txt").read_text()
    library = exported_names.libraries().get(name)
    if library is None and re.search(r"WEFT_(PEER_ABIS|FORTRAN):BOOL=OFF", cache):
        pytest.skip("this build leaves libraries out")
    assert library is not None
    assert exported_names.listed(name) - exported_names.exported(library) == set()


def test_every_name_is_listed():
    for name, library in exported_names.libraries().items():
        new = exported_names.exported(library) - exported_names.listed(name)
        assert new == set(), exported_names.__doc__
