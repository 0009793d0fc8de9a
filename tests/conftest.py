import pytest
from driver import Driver
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, max_examples=50, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def no_workspace(tmp_path, monkeypatch, capsys):
    """Runs `tw` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TW_DB", raising=False)
    return Driver(tmp_path, capsys)


@pytest.fixture
def tw(no_workspace):
    """Runs `tw` in a folder with a new workspace, in UTC."""
    no_workspace("init")
    return no_workspace
