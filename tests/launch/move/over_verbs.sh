#!/bin/bash
# Migrates a job whose ranks talk over verbs, between two hosts that are only names for the guest.
#   scripts/soft-roce tests/launch/move/over_verbs.sh BUILD_FOLDER [CRIU]
set -eu
build=$(realpath "$1")
export PATH=$build/bin:$PATH WEFT_CRIU=${2:-criu} WEFT_SSH=/run/job.d/login WEFT_VERBOSE=1
export WEFT_TRANSPORTS=fabric WEFT_FABRIC_PROVIDER='verbs;ofi_rxm'
export WEFT_NETWORK_TIMEOUT=300 WEFT_SPIN_US=50

# CRIU writes to /tmp, under which it or the build may lie.
mkdir /run/tmp /run/job.d
for path in "$build" "$WEFT_CRIU"; do
  [[ $path =~ ^/tmp/[^/]+ && ! -e /run${BASH_REMATCH[0]} ]] || continue
  mkdir "/run${BASH_REMATCH[0]}"
  mount --bind "${BASH_REMATCH[0]}" "/run${BASH_REMATCH[0]}"
done
mount --rbind /run/tmp /tmp
mkdir /dev/pts
mount -t devpts none /dev/pts

cd /run/job.d
printf '#!/bin/sh\nshift\nexec sh -c "$*"\n' >login
chmod +x login
touch out

mpirun --migratable --timeout 1500 -H a,b -n 2 "$build/tests/bin/launch_traveller" >out 2>err &
job=$!
trap 'cat err' EXIT

await_rounds() {
  local goal=$(($(wc -l <out) + 2))
  while (($(wc -l <out) < goal)); do
    kill -0 "$job"
    sleep 1
  done
}

await_rounds
weft migrate "$job" --from a --to c
await_rounds
weft migrate "$job" --ranks 0 --to a
await_rounds
touch stop
wait "$job"
# Each of the two ranks has opened the device three times.
[[ $(grep -c 'verbs;ofi_rxm on rxe0' err) == 6 ]]
