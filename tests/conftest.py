import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def backups(tmp_path_factory, monkeypatch):
    """Keep the backups of boards out of the user's own folder."""
    folder = tmp_path_factory.getbasetemp() / "backups"
    monkeypatch.setenv("EVOMATRIX_BACKUPS", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_port_of_the_users(monkeypatch):
    monkeypatch.delenv("EVOMATRIX_PORT", raising=False)


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
