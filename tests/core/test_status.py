def test_a_new_workspace_asks_for_areas(tw):
    assert tw.json("status")["next"][0] == "tw ingest areas FILE"


def test_what_is_loaded(town):
    status = town.json("status")
    counts = {row["data"]: row["count"] for row in status["loaded"]}
    assert (counts["areas"], counts["posts"], counts["survey"], counts["series"]) == (24, 3000, 18, 2)
    assert status["next"][0] == "tw rank"


def test_new_posts_make_the_ranking_stale(town):
    town("rank")
    assert not any(step["stale"] for step in town.json("status")["steps"])
    assert "Up to date" in town("rank").err
    town.add_posts({"new": "A quiet street"})
    shown = town("status").out
    assert "stale: posts changed" in shown and "Next: tw rank" in shown
