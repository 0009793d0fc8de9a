from fnmatch import fnmatch
from pathlib import Path

from driver import inside, view_rows
from townwatch.forgetting import RESULTS

SECRET = "zanzibarquux"
INGESTED = [
    *("_settings", "_revisions", "_steps", "_watermarks", "_sqlite_migrations", "sqlite_sequence", "_sources"),
    *("_skipped_rows", "_areas", "_posts", "_barred_*", "_sampled_posts", "_places", "_corrections", "_survey"),
    *("_covariates", "_series", "_incident_blocks", "_daily_counts", "_lexicons", "_outlook*"),
]


def posts_with_a_secret():
    secret = [{"id": f"s{n}", "author": "ada", "text": f"awful {SECRET} {n}", **inside(n % 6)} for n in range(30)]
    return secret + [{"id": f"o{n}", "author": f"x{n}", "text": f"nice park {n}", **inside(n % 6)} for n in range(60)]


def test_no_byte_of_a_forgotten_authors_words_is_left(tw):
    tw.add_areas(6)
    tw.add_posts(posts_with_a_secret())
    for featurizer in ("terms", "topics", "terms --terms 50", "sentiment"):
        tw("featurize", *featurizer.split())
    assert (SECRET,) in tw.rows("select feature from area_features")
    result = tw.json("forget", "--author", "ada")
    assert result["posts"] == 30 and "tw featurize terms" in result["dropped"]
    assert not any(SECRET.encode() in file.read_bytes() for file in Path().glob("tw.db*"))
    assert tw.rows("select count(*) from area_features") == [(0,)]


def test_forgotten_posts_stay_out_and_results_are_as_if_they_never_came(tw):
    def study():
        tw.add_posts(posts_with_a_secret())
        tw("featurize", "terms")
        tw("featurize", "sentiment")
        return view_rows("tw.db", ["area_features", "post_sentiment", "post_areas"])

    tw.add_areas(6)
    study()
    tw("forget", "--author", "ada", "--post", "o1")
    after = study()
    assert tw.rows("select count(*) from posts") == [(59,)]
    Path("tw.db").unlink()
    tw("init")
    tw.add_areas(6)
    assert "No stored post matched" in tw("forget", "--author", "ada", "--post", "o1").out
    assert study() == after


def test_a_mistyped_id_drops_nothing(town):
    town("rank")
    town.add_posts({"new": "This makes the ranking stale"})
    assert town.json("forget", "--post", "no-such-post") == {"posts": 0, "unmatched": ["no-such-post"], "dropped": []}
    assert town.rows("select count(*) from ranking") == [(24,)]


def test_a_name_that_matches_nothing_is_told_from_those_that_do(town):
    result = town.json("forget", "--author", "resident0", "--author", "nobody", "--post", "synthetic-9", "--post", "x")
    assert result["posts"] > 1 and result["unmatched"] == ["nobody", "x"]


def test_a_dropped_ranking_is_stale_and_comes_back(town):
    town("rank")
    town("forget", "--author", "resident0")
    assert town.rows("select count(*) from ranking") == [(0,)]
    assert town.json("status")["next"][0] == "tw rank"
    town("rank")
    assert town.rows("select count(*) from ranking") == [(24,)]


def test_someone_must_be_named(tw):
    assert "--author" in tw.fails("forget")


def test_every_table_is_ingested_or_cleared(tw):
    triggers = " ".join(sql for (sql,) in tw.rows("select sql from sqlite_schema where type = 'trigger'"))
    patterns = [*INGESTED, *(pattern for patterns in RESULTS.values() for pattern in patterns)]
    tables = [name for (name,) in tw.rows("select name from sqlite_schema where type = 'table'")]
    assert [name for name in tables if f" {name}" not in triggers and not any(fnmatch(name, p) for p in patterns)] == []
