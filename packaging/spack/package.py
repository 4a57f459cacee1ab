"""Weft for Spack 1.0, as packages/weft/package.py of a package repository."""

from spack.package import (
    EnvironmentModifications,
    Spec,
    depends_on,
    license,
    provides,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Weft(CMakePackage):  # type: ignore[misc]
    """MPI 5.0 and OpenSHMEM library, with its launcher."""

    # There is no address to fetch from: `spack dev-build` builds a checkout.
    has_code = False

    license("BSD-3-Clause")
    version("0.1.0")

    variant("fortran", default=True, description="Build the Fortran bindings")
    variant("peer_abis", default=True, description="Run programs built for MPICH and Open MPI")

    provides("mpi@:5.0")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("python@3.11:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("fmt@9")
    depends_on("libsodium")
    # Weft opens these at run time, and finds them through the run path that Spack gives it.
    depends_on("hwloc@2")
    depends_on("libfabric")
    depends_on("pmix")
    depends_on("elfutils")

    def cmake_args(self) -> list[str]:
        return [
            self.define("BUILD_TESTING", False),
            self.define_from_variant("WEFT_FORTRAN", "fortran"),
            self.define_from_variant("WEFT_PEER_ABIS", "peer_abis"),
        ]

    def setup_dependent_build_environment(self, env: EnvironmentModifications, _: Spec) -> None:
        env.set("MPI_HOME", self.prefix)

    def setup_dependent_package(self, _module: object, _dependent: Spec) -> None:
        self.spec.mpicc = self.prefix.bin.mpicc
        self.spec.mpicxx = self.prefix.bin.mpicxx
        if self.spec.satisfies("+fortran"):
            self.spec.mpifc = self.spec.mpif77 = self.prefix.bin.mpifort
