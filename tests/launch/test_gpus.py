"""--gpus-per-rank and `weft info` on a host whose kernel seems to list GPUs."""

import json
import os
import shlex

import pytest
from jobs import messages

CPUS = sorted(os.sched_getaffinity(0))[:2]
SHOW = "printenv CUDA_VISIBLE_DEVICES"

pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


@pytest.fixture
def host(shell, tmp_path):
    """Runs commands where GPUs 0 and 1 are near the second CPU, and 2 is near the first. The device
    file of 3 is missing, as in a container."""
    for number, cpu in enumerate([CPUS[1], CPUS[1], CPUS[0], CPUS[0]]):
        bus = f"0000:0{number}:00.0"
        facts = f"Model: \t\t A\nGPU UUID: \t GPU-{number}f\nDevice Minor: \t {3 - number}\n"
        files = {
            f"driver/nvidia/gpus/{bus}/information": facts,
            f"bus/pci/devices/{bus}/local_cpulist": f"{cpu}\n",
            f"dev/nvidia{3 - number}" if number < 3 else "dev/null": "",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
    mounts = (
        f"cd {tmp_path} && mount --bind /dev/null dev/null && mount --rbind dev /dev && "
        "mount --bind driver /proc/driver && mount --bind bus /sys/bus"
    )
    prefix = f"HWLOC_SYNTHETIC=pu:1 unshare -Urnm taskset -c {CPUS[0]},{CPUS[1]} bash -c"
    shell.need(f"{prefix} {shlex.quote(mounts)}")
    mounts += " && unset CUDA_VISIBLE_DEVICES"
    return lambda commands: shell.run(f"{prefix} {shlex.quote(f'{mounts} && {commands}')}")


def test_each_rank_sees_the_gpu_near_its_cpu(host):
    result = host(f"mpirun -l -n 2 --gpus-per-rank 1 {SHOW}")
    assert sorted(result.stdout.splitlines()) == ["[0] GPU-2f", "[1] GPU-0f"]


def test_only_visible_gpus_are_dealt(host):
    result = host(f"CUDA_VISIBLE_DEVICES=1,GPU-2,9,0 mpirun -l -n 2 --gpus-per-rank 1 {SHOW}")
    assert sorted(result.stdout.splitlines()) == ["[0] GPU-2f", "[1] GPU-1f"]


def test_asking_for_more_than_there_are_starts_no_rank(host):
    result = host("mpirun -n 1 --gpus-per-rank 4 echo started")
    assert result.returncode != 0 and result.stdout == ""
    assert "has 3 of NVIDIA's for this job" in messages(result)[0]


def test_info_counts_them_and_says_that_none_has_been_tried(host):
    gpus = json.loads(host("weft info --json").stdout)["gpus"]
    assert gpus["found"] == 3 and "never on a GPU" in gpus["status"]
    assert f"GPUs: 3 found. {gpus['status']}." in host("weft info").stdout
