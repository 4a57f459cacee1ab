"""Jobs run here as they do in the launcher's tests."""

import sys

from trees import SOURCE

sys.path += [str(SOURCE / "tests"), str(SOURCE / "tests/launch")]

from launch.conftest import login, shell  # noqa: E402, F401
