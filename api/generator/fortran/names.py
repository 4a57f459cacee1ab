"""Writes the lists that give the procedures all the names by which programs know them."""

from collections.abc import Iterator

from ..table import Table
from . import model
from .glue import Entry, has_descriptors
from .model import Procedure

# Those of MPI_Sizeof's procedures in MPICH 4 and 5 and in Open MPI, with their results.
_SIZES_IN_MPICH_MODULE = {"ch": 1, "cx": 8, "d": 8, "i": 4, "l": 4, "r": 4} | {
    name: int(name.lstrip("chxilr"))
    for name in ("ch1", "cx8", "cx16", "i1", "i2", "i4", "i8", "l4", "r4", "r8")
}
_SIZES_IN_BITS = (
    {f"int{bits}": bits // 8 for bits in (8, 16, 32, 64)}
    | {f"real{bits}": bits // 8 for bits in (32, 64, 128)}
    | {f"complex{bits}": bits // 4 for bits in (32, 64, 128)}
)
_OTHER_SIZES = {"character": 1, "logical": 4}

Aliases = Iterator[tuple[str, str]]  # a name, and the symbol that it stands for


def profiling_renames(entries: list[Entry], table: Table) -> str:
    """For objcopy, which turns the compiled MPI_ procedures into the PMPI_ ones."""
    pairs = [f"{entry.symbol} p{entry.symbol}\n" for entry in entries]
    c_names = {*table.call_names(), *(entry.procedures[0].c_name for entry in entries)}
    return "".join(pairs + [f"{name} P{name}\n" for name in sorted(c_names)])


def linker_script(entries: list[Entry], table: Table) -> str:
    aliases = dict(_of_local_procedures(table))
    for entry in entries:
        for procedure in entry.procedures:
            for name in _names(procedure, table):
                aliases[name] = entry.symbol
                aliases |= dict.fromkeys(_profiling_names(name, table), f"p{entry.symbol}")
    return "".join(f"{name} = {symbol};\n" for name, symbol in aliases.items() if name != symbol)


def _spellings(name: str) -> list[str]:
    """Compilers, their options and C code that calls Fortran differ in how they spell a name."""
    return [name.upper(), name.lower(), f"{name.lower()}_", f"{name.lower()}__"]


def _names(procedure: Procedure, table: Table) -> Iterator[str]:
    name = procedure.signature.name
    if not procedure.is_f08:
        yield from _spellings(name)
        if name in model.WITH_C_POINTER:
            yield from _spellings(f"{name}_cptr")
    elif not has_descriptors(table):
        yield f"{name.lower()}_f08_"
    else:
        yield f"{procedure.specific_name.lower()}_"

    suffix = procedure.specific_name.removeprefix(procedure.c_name)
    if table.abi == "mpich" and procedure.is_large:
        yield f"{name.lower()}{suffix}_large_"  # as MPICH 4.0 has it
    # Open MPI 4 has the persistent collectives as an extension.
    is_collective = procedure.chapter in {"collective", "topology"}
    if table.abi == "openmpi" and is_collective and name.endswith("_init"):
        extension = name.replace("MPI_", "MPIX_")
        yield from [f"{extension.lower()}_f08_"] if procedure.is_f08 else _spellings(extension)


def _profiling_names(name: str, table: Table) -> Iterator[str]:
    yield ("P" if name.isupper() else "p") + name
    if table.abi == "mpich" and "_f08" in name:
        yield name.replace("mpix_", "pmpixr_", 1).replace("mpi_", "pmpir_", 1)


def _of_local_procedures(table: Table) -> Aliases:
    """They are in src/fortran/procedures."""
    for constant in model.predefined_callbacks(table):
        symbol = _predefined_callback(constant.name)
        for name in *_spellings(constant.name), *_spellings(f"P{constant.name}"):
            yield name, symbol
        if table.abi != "standard":
            yield f"__mpi_f08_callbacks_MOD_{constant.name.lower()}", symbol

    sync_reg = Procedure(model.SYNC_REG, "")
    names = {
        n: "weft_sync_reg" for p in [sync_reg, *model.f08_forms(sync_reg)] for n in _names(p, table)
    }
    for conversion in "MPI_Status_f2f08", "MPI_Status_f082f":
        spellings = [*_spellings(conversion), f"{conversion.lower()}_f08_"]
        names |= dict.fromkeys(spellings, "weft_copy_status")
    for name, symbol in names.items():
        yield from ((each, symbol) for each in [name, *_profiling_names(name, table)])

    if table.abi == "standard":
        yield "mpi_sizeof_f08ts_", "weft_sizeof"
    else:
        yield from _of_mpich_modules(table) if table.abi == "mpich" else _of_openmpi_modules(table)


def _predefined_callback(name: str) -> str:
    if "DUP" in name:
        return "weft_dup_integer" if name == "MPI_DUP_FN" else "weft_dup"
    (purpose,) = (word for word in ("COPY", "DELETE", "CONVERSION") if word in name)
    return f"weft_null_{purpose.lower()}"


def _handle_words(table: Table) -> list[str]:
    return [name.removeprefix("MPI_").lower() for name in model.handle_types(table)]


def _of_mpich_modules(table: Table) -> Aliases:
    types = "__mpi_f08_types_MOD_mpi_"
    for handle in _handle_words(table):
        for operator, symbol in ("eq", "weft_equal"), ("neq", "weft_unequal"):
            yield f"__mpi_constants_MOD_{handle}{operator}", symbol
            for form in operator, f"f08_{operator}_f", f"f_{operator}_f08":
                yield f"{types}{handle}_{form}", symbol
    for name in "mpi_status_f2f08", "mpi_status_f082f", "pmpi_status_f2f08", "pmpi_status_f082f":
        yield f"__mpi_f08_types_MOD_{name}", "weft_copy_status"
    for name, size in (
        {f"x{n}": size for n, size in _SIZES_IN_BITS.items()} | _OTHER_SIZES
    ).items():
        yield f"{types}sizeof_{name}", f"weft_sizeof_{size}"
    for name, size in _SIZES_IN_MPICH_MODULE.items():
        for shape in "", "v":
            yield f"__mpi_sizeofs_MOD_mpi_sizeof_{name}{shape}", f"weft_sizeof_{size}"


def _of_openmpi_modules(table: Table) -> Aliases:
    for handle in _handle_words(table):
        for module in "mpi_f08_types", "mpi_types":  # of Open MPI 4 and 5
            yield f"__{module}_MOD_ompi_{handle}_op_eq", "weft_equal"
            yield f"__{module}_MOD_ompi_{handle}_op_ne", "weft_unequal"
    for name, size in (_SIZES_IN_BITS | _OTHER_SIZES).items():
        for shape in "scalar", *(f"r{rank}" for rank in range(1, 16)):
            for prefix in "", "p":
                yield f"{prefix}mpi_sizeof_{name}_{shape}_", f"weft_sizeof_{size}"
