"""Weft's peer ABIs against the headers and libraries of the peers' newest releases."""

import os
import re
import shutil
from pathlib import Path

import pytest
from building import LIBRARY, MPIRUN, PROGRAMS, compile_text, include

from generator import c_header, table
from trees import run

RELEASES = {"mpich": "mpich=5.0.2", "openmpi": "openmpi=5.0.11"}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft"
# Open MPI still has the names of MPI-1, but hides them.
PRELUDE = """#define _GNU_SOURCE
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#include <dlfcn.h>
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#include <stddef.h>
#include <stdio.h>
"""
STATUS_FIELDS = {
    "mpich": ["count_lo", "count_hi_and_cancelled"],
    "openmpi": ["_cancelled", "_ucount"],
}


@pytest.fixture(scope="module", params=RELEASES)
def abi(request):
    return request.param


def fetched(release):
    """The folder that it is installed in, from conda-forge."""
    folder = CACHE / release.replace("=", "-")
    if not (folder / "include/mpi.h").exists():
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is not on PATH; it fetches the peers from conda-forge")
        create = ("micromamba", "create", "--quiet", "--yes", "--no-deps", "--prefix", folder)
        # The other builds are placeholders for a system's own MPI.
        run(*create, "--override-channels", "--channel", "conda-forge", f"{release}=h*")
    return folder


@pytest.fixture(scope="module")
def peer(abi):
    return fetched(RELEASES[abi])


@pytest.fixture(scope="module")
def peers_names(peer, tmp_path_factory):
    output = tmp_path_factory.mktemp("names") / "all"
    text = compile_text(output, PRELUDE, f"-I{peer}/include", "-E", "-dD").read_text()
    return set(re.findall(r"\w+", text))


def probe_text(abi, names):
    """A program that prints each constant, as a symbol if it is an address, and each layout."""
    ours = table.load(abi)
    facts = [c.name for c in ours.constants if not c.is_wefts_choice]
    facts += [f"&{c.name}" for c in ours.constants if c.symbol == c.name]
    scalars = ["MPI_Aint", "MPI_Offset", "MPI_Count", "MPI_Fint"]
    for name in *scalars, "MPI_Status", "MPI_F08_status", *names.intersection(ours.types):
        facts += [f"sizeof({name})", f"_Alignof({name})"]
    facts += [f"({name})-1 < 0" for name in scalars]
    public = ["MPI_SOURCE", "MPI_TAG", "MPI_ERROR"]
    for name, fields in ("MPI_Status", public + STATUS_FIELDS[abi]), ("MPI_F08_status", public):
        for field in fields:
            facts += [f"offsetof({name}, {field})", f"sizeof((({name}*)0)->{field})"]
    # What a variable holds is the library's business.
    facts = sorted(set(facts) - {c.name for c in ours.constants if c.symbol == c.name})
    shows = "\n".join(f'show("{fact}", (long)({fact}));' for fact in facts)
    return f"""{PRELUDE}
    void show(const char* name, long value) {{
      Dl_info place;
      if (dladdr((void*)value, &place)) printf("%s is at %s\\n", name, place.dli_sname);
      else printf("%s is %ld\\n", name, value);
    }}
    int main() {{ {shows} }}"""


def test_every_constant_size_and_offset_is_the_peers(tmp_path, abi, peer, peers_names):
    text = probe_text(abi, peers_names)
    linking = (LIBRARY[abi], f"-Wl,-rpath,{LIBRARY[abi].parent}")
    ours = run(compile_text(tmp_path / "ours", text, include(abi), *linking)).stdout
    theirs = run(compile_text(tmp_path / "theirs", text, f"-I{peer}/include", *linking)).stdout
    assert ours.splitlines() == theirs.splitlines()
    assert ours.count("\n") > 400 and "(null)" not in ours


def test_weft_chooses_only_the_values_that_the_peer_lacks(abi, peers_names):
    assert {c.name for c in table.load(abi).constants if c.is_wefts_choice} & peers_names == set()


def test_every_call_has_the_peers_parameters(tmp_path, abi, peer, peers_names):
    declarations = [
        f"{call.result.c_type} ({name})({c_header.parameter_list(call, is_large)});"
        for chapter in table.load(abi).chapters.values()
        for call in chapter
        for name, is_large in call.variants()
        if name in peers_names
    ]
    assert len(declarations) > 400
    text = "#define const\n" + PRELUDE + "\n".join(declarations)
    compile_text(tmp_path / "same.o", text, f"-I{peer}/include", "-c")


def data_sizes(library):
    entries = map(str.split, run("nm", "-DS", "--defined-only", library).stdout.splitlines())
    return {entry[3]: int(entry[1], 16) for entry in entries if entry[2:] and entry[2] in "BDR"}


def test_every_object_that_the_peers_header_names_is_exported_with_its_size(abi, peer, peers_names):
    ours, theirs = data_sizes(LIBRARY[abi]), data_sizes(peer / "lib/libmpi.so")
    assert theirs.keys() & peers_names - ours.keys() == set()
    shared = ours.keys() & theirs.keys()
    assert {name: ours[name] for name in shared} == {name: theirs[name] for name in shared}


def test_handles_are_the_same_integers_as_in_the_peers_fortran(abi, peer):
    text = "".join(path.read_text() for path in peer.glob("include/mpif*.h"))
    theirs = dict(re.findall(r"(?i)parameter *\((MPI_\w+) *= *(-?\d+)\)", text))
    ours = table.load(abi)
    handles = {c.name for c in ours.constants if c.c_type in ours.types} & theirs.keys()
    assert len(handles) > 90
    assert {n: ours.integer(n) for n in handles} == {n: int(theirs[n]) for n in handles}


def test_a_program_that_uses_mpichs_cxx_bindings_runs(tmp_path):
    folder = fetched(RELEASES["mpich"])
    linking = (f"-L{folder}/lib", "-lmpicxx", "-lmpi", "-Wl,--allow-shlib-undefined")
    source = PROGRAMS / "old_bindings.cpp"
    run("c++", "-w", f"-I{folder}/include", source, *linking, "-o", tmp_path / "old")
    assert run(*MPIRUN, "-n", 2, tmp_path / "old").stderr == ""
