# shellcheck shell=sh
export PATH="$CONDA_PREFIX/lib/weft/bin:$PATH"
