"""Writes the entry points of the calls that can communicate.

Each jumps to the call's body in src/mpi, unless `mpirun --profile` or `--check` observes the calls.
The body is written under its PMPI_ name; a header gives it another name for the linker. That
name is exported, so that a report can tell the call from a stack even in a stripped library.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from .c_header import parameter_list
from .checks import checked_steps
from .files import write_if_changed
from .observation import observation_of
from .table import Signature, Table, load

# For each chapter, which of its calls can communicate.
_OBSERVED = {
    "collective": r"(?!Op_|Reduce_local).*",
    "communicator": r"Comm_(create|create_\w*group|i?dup.*|free|split.*)|Intercomm_.*",
    "io": r"File_(?!get_).*",
    "partitioned": r".*",
    "point_to_point": r"(?!Status_|Get_count|Test_cancelled|.*attach).*",
    "process": r"Comm_(?!get_parent).*|(Session_f|F)inalize",
    "rma": r"(?!Win_(get_|set_|shared_query|sync)).*",
    "topology": r".*eighbor_all.*|.*_create.*|Cart_sub",
}
# These first try a shortcut, in src/mpi/short.
_SHORT = ("MPI_Send", "MPI_Recv")
_NOTICE = "// Generated; do not edit.\n"


def observed_calls(table: Table) -> Iterator[tuple[str, Signature]]:
    for chapter, pattern in _OBSERVED.items():
        for call in table.chapters[chapter]:
            if re.fullmatch(pattern, call.name.removeprefix("MPI_")):
                yield chapter, call


def _body(name: str) -> str:
    return f"weft_body_{name.removeprefix('MPI_')}"


def render_names(table: Table) -> str:
    """Macros, since g++ forgets `#pragma redefine_extname` in a precompiled header."""
    names = [name for _, call in observed_calls(table) for name, _ in call.variants()]
    lines = "".join(f"#define P{name} {_body(name)}\n" for name in names)
    return f"{_NOTICE}#pragma once\n#ifndef WEFT_ENTRY_POINTS\n{lines}#endif\n"


def render_entries(table: Table) -> str:
    functions = "\n".join(
        _entry(chapter, call, name, is_large)
        for chapter, call in observed_calls(table)
        for name, is_large in call.variants()
    )
    return (
        f'{_NOTICE}#define WEFT_ENTRY_POINTS\n#include "mpi/entry/entry_point.h"\n'
        '#include "mpi/checked/checked.h"\n\n'
        f'namespace weft::mpi {{\nextern "C" {{\n\n{functions}\n}}\n}}\n'
    )


def _checked_or_plain(chapter: str, call: Signature, body: str) -> str:
    """An expression for the call's error code."""
    steps = checked_steps(chapter, call, body)
    if steps == [body]:
        return body
    early = "".join(f"if (const int early = {step}) return early; " for step in steps[:-1])
    return f"checked::is_on() ? [&] {{ {early}return {steps[-1]}; }}() : {body}"


def _entry(chapter: str, call: Signature, name: str, is_large: bool) -> str:
    parameters = parameter_list(call, is_large)
    arguments = ", ".join(parameter.name for parameter in call.parameters)
    stem = name.removeprefix("MPI_")
    observation = observation_of(call, chapter)
    code = _checked_or_plain(chapter, call, f"{_body(name)}({arguments})")
    statements = "\n  ".join([*observation.before, f"const int code = {code};", *observation.after])
    shortcut, macro = "", "WEFT_ENTRY_POINT"
    if name in _SHORT:
        shortcut = f'[[gnu::visibility("hidden")]] int weft_short_{stem}({parameters});\n'
        macro = "WEFT_SHORT_ENTRY_POINT"
    return f"""\
{shortcut}[[gnu::visibility("protected")]] int {_body(name)}({parameters});
[[gnu::visibility("protected")]] int weft_observed_{stem}({parameters}) {{
  static constexpr profile::CallType kType{{"{name}", {observation.call_type}}};
  ObservedCall call(kType, WEFT_OWN_RETURN());
  {statements}
  return code;
}}
{macro}({stem}, ({parameters}), ({arguments}));
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator.entries", description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write entries.cpp and body_names.h")
    folder = parser.parse_args().folder
    table = load()
    write_if_changed(folder / "body_names.h", render_names(table))
    write_if_changed(folder / "entries.cpp", render_entries(table))


if __name__ == "__main__":
    main()
