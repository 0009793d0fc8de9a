import shutil

import pytest
from hypothesis import HealthCheck, settings

from driver import Driver
from townwatch.cli.main import main
from townwatch.synthetic.city import SyntheticCity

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


@pytest.fixture(scope="session")
def city_folder(tmp_path_factory):
    """A small synthetic city's files, and a workspace with all of them ingested."""
    folder = tmp_path_factory.mktemp("city")
    SyntheticCity(24, 3000, surveyed=0.75).write(folder)
    files = {"areas": "areas.geojson", "series": "weather.csv"}
    db = ["--db", str(folder / "tw.db")]
    assert main([*db, "init"]) == 0
    for kind in ("areas", "posts", "places", "survey", "covariates", "incidents", "series"):
        measure = ["--measure", "trust"] if kind == "survey" else []
        assert main([*db, "ingest", kind, str(folder / files.get(kind, f"{kind}.csv")), *measure]) == 0
    return folder


@pytest.fixture
def town(no_workspace, city_folder):
    """Runs `tw` in a copy of `city_folder`."""
    shutil.copytree(city_folder, no_workspace.folder, dirs_exist_ok=True)
    return no_workspace
