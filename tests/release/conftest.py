import pytest

from trees import BUILD, SOURCE, run


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """A folder with the Debian package and the tarball."""
    folder = tmp_path_factory.mktemp("packages")
    run(SOURCE / "scripts/package", BUILD, folder)
    return folder
