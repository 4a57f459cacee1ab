# shellcheck shell=bash
# What the scripts in this folder share. They run from the project's root.

readonly BUILD_PACKAGES=(g++ gfortran make cmake ninja-build python3 pkgconf libfmt-dev libhwloc-dev
  libsodium-dev libfabric-dev libpmix-dev libdw-dev)
readonly TEST_PACKAGES=(libgtest-dev python3-pytest spin meson autoconf gdb valgrind environment-modules
  libmpich-dev libopenmpi-dev
  iproute2 openssh-client openssh-server
  mpich openmpi-bin munge slurmctld slurmd slurm-client
  hpcc netpipe-mpich2
  python3-h5py-mpi hdf5-tools pnetcdf-bin)
readonly LINT_PACKAGES=(git clang-format shellcheck mypy)

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

# Installs those of the named Debian packages that are missing. With none missing it needs neither
# privileges nor a network.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not a Debian system. Going on as if it had its equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    # One line per architecture.
    if [[ $'\n'$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) != \
      *$'\n'installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  if [[ $(id -u) != 0 ]]; then
    if ! { command -v sudo >/dev/null && sudo true; }; then
      say "Some Debian packages are missing, and only root can install them. Ask for:"
      fail "  apt-get install ${missing[*]}"
    fi
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq
    -o DPkg::Lock::Timeout=120)
  # One unreachable source fails the update, though the packages may come from another.
  "${apt[@]}" update || say "Could not refresh all package lists; trying with those at hand."
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
    fail "Could not install: ${missing[*]}"
}

# Each level needs the packages of the one before: build, test, lint.
install_packages_for() {
  case $1 in
    build) install_packages "${BUILD_PACKAGES[@]}" ;;
    test) install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" ;;
    lint) install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${LINT_PACKAGES[@]}" ;;
  esac
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}"
}

# build FOLDER [OPTION...]
build() {
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}"
}
