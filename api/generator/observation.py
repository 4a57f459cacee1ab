"""What an entry point tells `ObservedCall` (src/mpi/entry/observed_call.h) about its arguments."""

import re
from dataclasses import dataclass

from .table import Signature

_SENT = "{sendcount, sendtype}"
_SENT_OR_IN_PLACE = "sendbuf == MPI_IN_PLACE ? BlockSizes({}) : BlockSizes({})"
_TARGET = "target_rank, target_count, target_datatype"
_SOURCE = "has_waited_for(status->MPI_SOURCE)"

# What follows a call that succeeded. The first pattern counts that matches the call's name, in
# lower case and without "mpi_".
_FACTS = {
    r"[sr]?send(_init)?": "sends(dest, count, datatype); has_waited_for(dest)",
    r"i?[bsr]?send(_init)?|isendrecv_replace": "sends(dest, count, datatype)",
    r"psend_init": "sends(dest, partitions * count, datatype); has_waited_for(dest)",
    r"p?recv_init": "has_waited_for(source)",
    r"recv|m?probe": _SOURCE,
    r"isendrecv": "sends(dest, sendcount, sendtype)",
    r"sendrecv": f"sends(dest, sendcount, sendtype); {_SOURCE}",
    r"sendrecv_replace": f"sends(dest, count, datatype); {_SOURCE}",
    r"start": "starts(request, 1)",
    r"startall": "starts(array_of_requests, count)",
    r"wait": "has_completed(0, status)",
    r"waitany": "has_completed(*indx, status)",
    r"waitsome": "has_completed(*outcount > 0 ? *array_of_indices : -1, array_of_statuses)",
    r"r?(put|accumulate)": f"sends({_TARGET})",
    r"r?get(_accumulate)?": f"fetches({_TARGET})",
    r"fetch_and_op|compare_and_swap": "fetches(target_rank, 1, datatype)",
    r"file_i?(read|write)(?!.*_end).*": "moves(count, datatype)",
}
# The same for the blocking, nonblocking and persistent form of a collective.
_COLLECTIVE_FACTS = {
    r"bcast|(all)?reduce|(ex)?scan": "moves(count, datatype)",
    r"reduce_scatter": "moves_all({recvcounts, datatype})",
    r"reduce_scatter_block": "moves_all({recvcount, datatype})",
    r"gatherv?": "gathers(root, sendcount, sendtype)",
    r"scatter": f"scatters(root, {_SENT})",
    r"scatterv": "scatters(root, {sendcounts, sendtype})",
    r"neighbor_(allgatherv?|alltoall)": f"sends_to_neighbours(comm, {_SENT})",
    r"neighbor_alltoallv": "sends_to_neighbours(comm, {sendcounts, sendtype})",
    r"neighbor_alltoallw": "sends_to_neighbours(comm, {sendcounts, sendtypes})",
} | {
    name: f"{fact}({_SENT_OR_IN_PLACE.format(received, sent)})"
    for name, fact, received, sent in [
        ("allgather", "moves_own", "recvcount, recvtype", "sendcount, sendtype"),
        ("allgatherv", "moves_own", "recvcounts, recvtype", "sendcount, sendtype"),
        ("alltoall", "sends_to_all", "recvcount, recvtype", "sendcount, sendtype"),
        ("alltoallv", "sends_to_all", "recvcounts, recvtype", "sendcounts, sendtype"),
        ("alltoallw", "sends_to_all", "recvcounts, recvtypes", "sendcounts, sendtypes"),
    ]
}
_BEFORE = {
    "wait": "completes(request, 1)",
    "waitall": "completes(array_of_requests, count)",
    "waitany": "completes(array_of_requests, count)",
    "waitsome": "completes(array_of_requests, incount)",
    "request_free": "frees(request)",
    "finalize": "is_on(MPI_COMM_WORLD)",
}
_KINDS = {
    "point_to_point": "kPointToPoint",
    "partitioned": "kPointToPoint",
    "rma": "kOneSided",
    "io": "kFile",
}


@dataclass(frozen=True)
class Observation:
    call_type: str  # the members of a profile::CallType after its name
    before: list[str]  # statements
    after: list[str]


def observation_of(call: Signature, chapter: str) -> Observation:
    name = call.name.removeprefix("MPI_").lower()
    inputs = {p.kind_name: p.name for p in reversed(call.parameters) if not p.is_written}
    facts = _facts(name)

    before = [f"call.is_on({inputs[kind]});" for kind in ("comm", "win") if kind in inputs]
    if name in _BEFORE:
        before.append(f"call.{_BEFORE[name]};")
    if any(re.search(r"\bstatus\b", fact) for fact in facts):
        before.append("status = call.with_status(status);")

    after = []
    if facts:
        condition = "plans(code, request)" if name.endswith("_init") else "counts(code)"
        after.append(f"if (call.{condition}) {{ {' '.join(f'call.{fact};' for fact in facts)} }}")
    if name.endswith("finalize"):
        after.append("call.ends_use();")

    completes = re.match(r"wait|test|request_get_status", name)
    kind = "kCompletion" if completes else _KINDS.get(chapter, "kCollective")
    blocks = all(parameter.kind_name != "request" for parameter in call.parameters)
    polls = bool(re.match(r"test|request_get_status|im?probe|parrived|win_test", name))
    flags = f"{blocks}, {polls}".lower()
    return Observation(f"profile::CallKind::{kind}, {flags}", before, after)


def _facts(name: str) -> list[str]:
    collectives = {f"i?(?:{stem})(_init)?": facts for stem, facts in _COLLECTIVE_FACTS.items()}
    for pattern, facts in (_FACTS | collectives).items():
        if re.fullmatch(pattern, name):
            return facts.split("; ")
    return []
