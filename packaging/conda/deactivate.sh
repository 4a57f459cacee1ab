# shellcheck shell=sh
PATH=$(printf %s "$PATH" | tr : '\n' | grep -vxF "$CONDA_PREFIX/lib/weft/bin" | paste -sd :)
