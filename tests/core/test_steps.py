import pytest

from townwatch import Workspace


class Chain:
    """Two steps: `second` reads `first`, which reads the data called "input"."""

    def __init__(self, workspace):
        self.steps, self.ran = workspace.steps, []

    def first(self, **settings):
        def work():
            self.ran.append("first")
            self.steps.uses("input")
            return settings

        return self.steps.run("first", "tw first", settings, work)

    def second(self):
        def work():
            self.ran.append("second")
            return self.first(**self.steps.last_settings("first"))

        return self.steps.run("second", "tw second", {}, work)


@pytest.fixture
def workspace(tmp_path):
    with Workspace.create(tmp_path / "tw.db") as workspace:
        yield workspace


def test_a_missing_input_runs_first_and_a_fresh_step_is_skipped(workspace):
    chain = Chain(workspace)
    chain.second()
    chain.second()
    chain.first()
    assert chain.ran == ["second", "first"]


def test_changed_data_makes_every_later_step_stale(workspace):
    chain = Chain(workspace)
    chain.first(size=2)
    chain.second()
    workspace.steps.changed("other")
    assert workspace.steps.why_stale("second") is None
    workspace.steps.changed("input")
    assert workspace.steps.why_stale("second") == "input changed"
    assert chain.second() == {"size": 2}


def test_new_settings_of_an_input_reach_later_steps(workspace):
    chain = Chain(workspace)
    chain.second()
    chain.first(size=5)
    assert chain.second() == {"size": 5}


@pytest.mark.parametrize("fault", [KeyboardInterrupt, ValueError])
def test_a_step_that_stops_leaves_nothing(workspace, fault):
    before = list(workspace.connection.iterdump())

    def work():
        Chain(workspace).first()
        raise fault

    with pytest.raises(fault):
        workspace.steps.run("broken", "tw broken", {}, work)
    assert list(workspace.connection.iterdump()) == before
