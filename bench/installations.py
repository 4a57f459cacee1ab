"""Builds and runs a benchmark with one MPI or another, each at its best settings."""

import os
import subprocess
from pathlib import Path


def environment(prefix: Path, ranks: int) -> dict[str, str]:
    """Has a peer use the system's compiler, and bind its ranks or else share the cores."""
    if (prefix / "bin/weft").exists():
        return dict(os.environ)
    yielding = {
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "MPIR_CVAR_CH4_PROGRESS_THROTTLE": "1",
        "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT": "1",
        "I_MPI_THREAD_YIELD": "2",
        "I_MPI_SPIN_COUNT": "1",
    }
    return {
        "OMPI_CC": "cc",
        "OSHMEM_CC": "cc",
        "MPICH_CC": "cc",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_btl": "^tcp",
        "UCX_TLS": "self,sm",
        "I_MPI_ROOT": str(prefix),
        "I_MPI_FABRICS": "shm",
        **(yielding if ranks > len(os.sched_getaffinity(0)) else {"HYDRA_BINDING": "core"}),
        **os.environ,
    }


def output_of(prefix: Path, program: str, *arguments: object, ranks: int = 1) -> str:
    """Runs one of an installation's programs, such as mpicc or mpirun."""
    words = [str(word) for word in [prefix / "bin" / program, *arguments]]
    return subprocess.check_output(words, env=environment(prefix, ranks), text=True, timeout=600)


def build(prefix: Path, source: Path, program: Path, compiler: str = "mpicc") -> Path:
    flags = ["-O2", "-pthread", f"-Wl,-rpath,{prefix}/lib"]
    output_of(prefix, compiler, *flags, source, "-o", program)
    return program
