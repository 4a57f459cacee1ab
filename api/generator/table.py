"""Parses and checks the table's files. docs/api-table.md describes their notation."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .kinds import BASIC_KINDS, Kind, Passing

TABLE_FOLDER = Path(__file__).resolve().parent.parent
ABIS = ("standard", "mpich", "openmpi")
MODIFIERS = frozenset({"out", "inout", "async", "mutable", "ref", "large", "c_only"})

_SIGNATURE = re.compile(r"(MPIX?_\w+)\((.*)\)(?: -> (\w+))?")
_PARAMETER = re.compile(r"((?:\w+ )*)(\w+)(?:: (\w+))?((?:\[\w*\])*)")


class TableError(Exception):
    """A mistake in the table. The text begins with the file and line, if one is to blame."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    kind_name: str
    modifiers: frozenset[str]
    lengths: tuple[str, ...]  # one per dimension; empty text where no argument gives the length

    @property
    def is_written(self) -> bool:
        return not self.modifiers.isdisjoint({"out", "inout"})


@dataclass(frozen=True)
class Signature:
    """A call or a callback type, with its large-count twin if it has one."""

    name: str
    parameters: tuple[Parameter, ...]
    is_variadic: bool
    result: Kind

    def variants(self) -> Iterator[tuple[str, bool]]:
        """Yields each C name, and whether it takes large counts."""
        yield self.name, False
        if any(parameter.kind.large_c_type for parameter in self.parameters):
            yield f"{self.name}_c", True


@dataclass(frozen=True)
class Constant:
    name: str
    c_type: str
    # A number or an earlier constant's name. For a handle, also its value as a Fortran integer.
    # Empty if there is only a symbol.
    value: str
    # The exported object or function whose address it is in C; or, if this is the constant's own
    # name, the exported variable that holds it.
    symbol: str = ""
    is_wefts_choice: bool = False  # the MPI that defines the ABI lacks it


@dataclass(frozen=True)
class Table:
    """The whole interface, with the definitions and values of one ABI."""

    types: Mapping[str, str]
    constants: tuple[Constant, ...]
    callbacks: tuple[Signature, ...]
    chapters: Mapping[str, tuple[Signature, ...]]
    abi: str = "standard"

    def integer(self, name: str) -> int:
        """The value of an integer constant, or of a handle as a Fortran integer."""
        (constant,) = (constant for constant in self.constants if constant.name == name)
        if constant.value.startswith("MPI_"):
            return self.integer(constant.value)
        number = int(constant.value, 0)
        return number - 2**32 if number >= 2**31 else number

    def call_names(self) -> list[str]:
        """The `MPI_` name of every C function, twins included."""
        calls = (call for chapter in self.chapters.values() for call in chapter)
        return [name for call in calls for name, _ in call.variants()]


def load(abi: str = "standard", folder: Path = TABLE_FOLDER) -> Table:
    type_rows = _rows(folder / "types.txt", abi)
    constant_rows = _rows(folder / "constants.txt", abi)
    constants = tuple(_constant(row, row[abi]) for row in constant_rows if row[abi] != "-")
    kinds = BASIC_KINDS | {_kind_name(row["name"]): Kind(row["name"]) for row in type_rows}
    callbacks = read_signatures(folder / "callbacks.txt", kinds, constants)
    kinds |= {_kind_name(callback.name): _callback_kind(callback) for callback in callbacks}
    chapters = {
        path.stem: read_signatures(path, kinds, constants)
        for path in sorted(folder.glob("calls/*.txt"))
    }
    types = {row["name"]: row[abi] for row in type_rows}
    table = Table(types, constants, callbacks, chapters, abi)

    names = Counter(row["name"] for row in type_rows)
    names.update(constant.name for constant in constants)
    names.update(callback.name for callback in callbacks)
    names.update(table.call_names())
    if repeated := [name for name, count in names.items() if count > 1]:
        raise TableError(f"defined more than once: {', '.join(repeated)}")
    return table


def _constant(row: Mapping[str, str], cell: str) -> Constant:
    text = cell.strip("()")
    value, _, symbol = (f"@{row['name']}" if text == "extern" else text).partition("@")
    return Constant(row["name"], row["type"], value, symbol, is_wefts_choice=text != cell)


def _kind_name(c_name: str) -> str:
    return c_name.removeprefix("MPI_").lower()


def _callback_kind(callback: Signature) -> Kind:
    twin = next((f"{name}*" for name, is_large in callback.variants() if is_large), None)
    return Kind(f"{callback.name}*", Passing.VERBATIM, twin)


def _entries(path: Path) -> list[tuple[str, str]]:
    """Returns each entry's place and text. An indented line continues the entry before it."""
    entries: list[tuple[str, str]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        text = line.partition("#")[0].strip()
        if text and line.startswith(" ") and entries:
            place, start = entries.pop()
            entries.append((place, f"{start} {text}"))
        elif text:
            entries.append((f"{path}:{number}", text))
    return entries


def _rows(path: Path, abi: str) -> list[dict[str, str]]:
    """Reads columns that are two or more spaces apart, under a row of headings."""
    (place, headings), *rows = [(at, re.split(r" {2,}", text)) for at, text in _entries(path)]
    if abi not in headings:
        raise TableError(f"{place}: there is no column for the ABI '{abi}'")
    for place, cells in rows:
        if len(cells) != len(headings):
            raise TableError(f"{place}: expected {len(headings)} columns, found {len(cells)}")
    return [dict(zip(headings, cells, strict=True)) for _, cells in rows]


def read_signatures(
    path: Path, kinds: Mapping[str, Kind], constants: tuple[Constant, ...]
) -> tuple[Signature, ...]:
    constant_names = {constant.name for constant in constants}
    signatures = []
    for place, text in _entries(path):
        try:
            signatures.append(_signature(text, kinds))
            _check_lengths(signatures[-1], constant_names)
        except TableError as error:
            raise TableError(f"{place}: {error}") from None
    return tuple(signatures)


def _signature(text: str, kinds: Mapping[str, Kind]) -> Signature:
    match = _SIGNATURE.fullmatch(text)
    if not match:
        raise TableError(f"expected 'MPI_Name(parameters)', found '{text}'")
    name, inside, result = match.groups()
    items = [item.strip() for item in inside.split(",")] if inside else []
    is_variadic = items[-1:] == ["..."]
    parameters = tuple(_parameter(item, kinds) for item in (items[:-1] if is_variadic else items))
    return Signature(name, parameters, is_variadic, _kind(result or "error", kinds))


def _parameter(text: str, kinds: Mapping[str, Kind]) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise TableError(f"expected 'modifiers name: kind[length]', found '{text}'")
    words, name, kind_name, brackets = match.groups()
    modifiers = frozenset(words.split())
    if unknown := modifiers - MODIFIERS:
        raise TableError(f"unknown modifier '{min(unknown)}'")
    kind_name = kind_name or name
    lengths = tuple(re.findall(r"\[(\w*)\]", brackets))
    return Parameter(name, _kind(kind_name, kinds), kind_name, modifiers, lengths)


def _kind(name: str, kinds: Mapping[str, Kind]) -> Kind:
    if name not in kinds:
        raise TableError(f"unknown kind '{name}'")
    return kinds[name]


def _check_lengths(signature: Signature, constant_names: set[str]) -> None:
    known = constant_names | {parameter.name for parameter in signature.parameters}
    for parameter in signature.parameters:
        for length in parameter.lengths:
            if length and not length.isdigit() and length not in known:
                raise TableError(f"the length '{length}' is neither a parameter nor a constant")
