"""Each wrong program gets the report that its comments ask for."""

import pytest
from corpus import Batch, cases


@pytest.fixture(scope="module")
def batch(request, tmp_path_factory):
    with Batch(request, tmp_path_factory.mktemp("corpus")) as running:
        yield running


@pytest.mark.parametrize("case", cases("plain"), ids=str)
def test_the_report_is_right(batch, case):
    if reason := case.obstacle():
        pytest.skip(reason)
    batch.check(case)
