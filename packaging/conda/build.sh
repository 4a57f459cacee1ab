#!/bin/bash
set -euo pipefail

cmake -S . -B conda-build -G Ninja -DBUILD_TESTING=OFF -DWEFT_PMIX=OFF \
  -DCMAKE_PREFIX_PATH="$PREFIX" \
  -DPython3_EXECUTABLE="$BUILD_PREFIX/bin/python3" -DWEFT_FORTRAN_COMPILER="$(command -v "$FC")"
cmake --build conda-build --parallel "$CPU_COUNT" -- -k 0
cmake --install conda-build --prefix "$PREFIX/lib/weft"

mkdir -p "$PREFIX/bin"
ln -s ../lib/weft/bin/weft "$PREFIX/bin/weft"
for step in activate deactivate; do
  install -D -m 644 "$RECIPE_DIR/$step.sh" "$PREFIX/etc/conda/$step.d/weft.sh"
done
