"""What an observed entry point does under `mpirun --check`: see src/mpi/checked/checked.h."""

import re

from .table import Signature

_MODES = {"": "kStandard", "s": "kSynchronous", "b": "kBuffered", "r": "kReady"}
# Collective over a communicator, but without a plan.
_CONSTRUCTORS = (
    r"Comm_(create|dup.*|split.*|accept|connect|spawn.*)|Intercomm_(create|merge)|Cart_(create|sub)"
    r"|(Dist_g|G)raph_create.*|Win_(create|create_dynamic|allocate.*)|File_open"
)
_ACCESS = "origin_addr, origin_count, origin_datatype, target_rank, target_count, target_datatype"


def checked_steps(chapter: str, call: Signature, body: str) -> list[str]:
    """The expressions to evaluate in place of `body`, each while the last gave MPI_SUCCESS."""
    stem = call.name.removeprefix("MPI_")
    names = [parameter.name for parameter in call.parameters]
    arguments = ", ".join(names)

    def first(*choices: str, default: str = "{}") -> str:
        return next((name for name in names if name in choices), default)

    if send := re.fullmatch(r"(i?)([sbr]?)send(_init)?", stem.lower()):
        twin = f"{send[1]}send{send[3] or ''}"
        return [f"checked::{twin}(checked::Mode::{_MODES[send[2]]}, {arguments})"]
    if stem in ("Recv", "Irecv", "Recv_init"):
        return [f"checked::{stem.lower()}({arguments})"]
    if exchange := re.fullmatch(r"i?(sendrecv.*)", stem.lower()):
        return [f"checked::{exchange[1]}({arguments})"]
    if chapter == "collective" or "eighbor_all" in stem:
        sent = first("sendtype", "sendtypes", "datatype")
        received = first("recvtype", "recvtypes", "datatype")
        op = first("op", default="MPI_OP_NULL")
        return [f"checked::note_types({sent}, {received}, {op})", body]
    if re.fullmatch(_CONSTRUCTORS, stem):
        comm = first("comm", "comm_old", "local_comm", "intercomm")
        return [f"checked::agree_on_call({comm})", body]
    if stem.startswith("Comm_idup"):
        return [body, "checked::agree_in_request(comm, *request)"]
    if re.fullmatch(r"Win_(fence|complete|flush.*|unlock.*)", stem):
        return [f"checked::complete_accesses(win, {first('rank')})", body]

    steps = [body]
    if re.fullmatch(r"r?(put|get|accumulate)", stem.lower()):
        origin = "kWatched" if stem in ("Put", "Accumulate") else "kNotWatched"
        steps.append(f"checked::note_access(checked::Origin::{origin}, {_ACCESS}, win)")
    if chapter in ("io", "rma") and "request" in names:
        steps.append(f"checked::watch_request({first('fh', 'win')}, *request)")
    return steps
