# For rattler-build. conda-forge's MPI programs bring their own MPI into the environment, so Weft
# goes into lib/weft, beside it, and activation puts its programs first on PATH.
package:
  name: weft
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script: build.sh

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ compiler("fortran") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
    - python >=3.11
  host:
    - elfutils
    - fmt 9.*
    - libfabric 1.22.*
    - libhwloc
    - libsodium
  # Of these Weft takes only the headers. It opens the libraries if they are there, in any version.
  ignore_run_exports:
    from_package: [elfutils, fmt, libfabric, libhwloc]
  run:
    - libhwloc >=2,<3

tests:
  - requirements:
      run: [mpi4py, mpich]
    script:
      - mpirun -n 2 python -m mpi4py.bench ringtest
      - mpirun -n 1 python -m mpi4py --mpi-lib-version | grep Weft

about:
  summary: MPI 5.0 and OpenSHMEM library, with its launcher
  license: BSD-3-Clause
  license_file: LICENSE
