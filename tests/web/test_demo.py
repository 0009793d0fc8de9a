from townwatch.synthetic.city import FILES, SyntheticCity


def test_the_demo_recovers_the_truth_from_posts_placed_by_name(demo):
    assert demo["kendall_tau"] > 0.3
    assert demo["change_found"]
    assert demo["located_by_name"] > demo["posts"] / 2


def test_it_fills_the_main_views(studied):
    for view in ("ranking", "evaluation", "topics", "survey_plan", "alerts", "trend_scores", "forecasts", "outlook"):
        assert studied.rows(f"select * from {view}"), view


def test_a_second_run_keeps_what_is_there(studied):
    notes = studied.write("truth.csv", "my notes")
    before = studied.rows("select * from ranking")
    said = studied("demo", ".", "--small").out
    assert "synthetic" in said and "tw serve" in said
    assert notes.read_text("utf-8") == "my notes"
    assert studied.rows("select * from ranking") == before


def test_it_refuses_a_folder_that_is_in_use(no_workspace):
    mine = no_workspace.write("tw-demo/posts.csv", "my posts")
    assert "name a new folder" in no_workspace.fails("demo")
    assert "name a new folder" in no_workspace.fails("demo", mine)
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text("utf-8") == "my posts"


def test_the_same_seed_gives_the_same_city(tmp_path):
    def files(folder, seed):
        SyntheticCity(12, 200, seed=seed).write(tmp_path / folder)
        return [(tmp_path / folder / name).read_bytes() for name in FILES]

    assert files("first", 1) == files("again", 1) != files("other", 2)
