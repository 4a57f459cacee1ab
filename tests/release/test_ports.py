"""Weft as clang builds it, and as it is on 64-bit Arm."""

from manual import type_in
from trees import SOURCE

CORE = "-G Ninja -DWEFT_WERROR=ON -DWEFT_PEER_ABIS=OFF -DWEFT_FORTRAN=OFF"
ARM_PACKAGES = "libfmt-dev libfmt9 libhwloc-dev libhwloc15 libudev1 libsodium-dev libfabric-dev"
ARM_PACKAGES += " libpmix-dev libevent-dev libdw-dev libelf-dev libgtest-dev libgmock-dev"
ARM_PACKAGES += " libdw1 libelf1 zlib1g libbz2-1.0 liblzma5"
BUILD_LIMIT_S = 1800


def test_clang_builds_a_library_that_runs_the_example():
    script = f"""
    CC=clang CXX=clang++ cmake -S . -B build/clang {CORE} -DBUILD_TESTING=OFF
    cmake --build build/clang --parallel $(nproc) -- -k 0
    cd build/clang
    bin/mpicc -O2 ../../examples/heat.c -o heat -lm
    bin/mpirun -n 4 ./heat
    WEFT_TRANSPORTS=tcp bin/mpirun -n 4 ./heat
    """
    assert type_in(script, SOURCE, limit_s=BUILD_LIMIT_S).count(": correct\n") == 2


def unpack_arm_packages(root):
    """With package lists of its own, so that the system stays as it is."""
    (root / "lists/partial").mkdir(parents=True, exist_ok=True)
    options = f"-o Dir::State::Lists={root}/lists -o Dir::Cache={root}/cache"
    options += " -o Dir::State::status=/dev/null -o APT::Architecture=arm64"
    options += " -o APT::Architectures=arm64 -o APT::Sandbox::User=root"
    script = f"""
    apt-get -qq {options} update || true
    apt-get -qq {options} download {ARM_PACKAGES}
    for package in *.deb; do dpkg --extract $package .; done
    """
    type_in(script, root, limit_s=600)


def test_the_unit_tests_pass_on_arm():
    root = SOURCE / "build/aarch64-root"
    if not (root / "usr").exists():
        unpack_arm_packages(root)
    script = f"""
    cmake -S . -B build/aarch64 {CORE} --toolchain cmake/aarch64.cmake -DWEFT_ARM_ROOT={root}
    cmake --build build/aarch64 --parallel $(nproc) --target unit_tests mpi_abi mpirun -- -k 0
    ctest --test-dir build/aarch64 -L unit --output-on-failure --no-tests=error -j $(nproc)
    """
    assert "100% tests passed" in type_in(script, SOURCE, limit_s=BUILD_LIMIT_S)
