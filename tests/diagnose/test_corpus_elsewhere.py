"""The reports are the same over networks, across hosts and under the peers' binary interfaces."""

import contextlib

import pytest
from corpus import PEER_LIBRARIES, TRANSPORTS, Batch, cases

from cluster import Cluster, obstacle

NO_CLUSTER = obstacle()


@pytest.fixture(scope="module")
def batch(request, tmp_path_factory):
    with (
        contextlib.nullcontext() if NO_CLUSTER else Cluster(2) as cluster,
        Batch(request, tmp_path_factory.mktemp("corpus"), cluster) as running,
    ):
        yield running


@pytest.mark.parametrize("case", cases("hosts", *TRANSPORTS, *PEER_LIBRARIES), ids=str)
def test_the_report_is_right(batch, case):
    if reason := case.obstacle() or (case.way == "hosts" and NO_CLUSTER):
        pytest.skip(reason)
    batch.check(case)
