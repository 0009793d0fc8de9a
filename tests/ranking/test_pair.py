import pytest

from driver import inside


def test_distance_runs_from_the_nearest_to_the_farthest(tw):
    tw.add_areas(4)
    assert [row["feature"] for row in tw.json("pair")["features"]] == ["distance"]
    values = [value for (value,) in tw.rows("select value from area_pairs where area_id = 'A00' order by other_id")]
    assert values == pytest.approx([0, 0.5, 1], abs=1e-6)


def test_common_users_is_both_over_either_and_needs_five_authors(tw):
    tw.add_areas(3)
    authors = {0: range(6), 1: range(4, 10), 2: range(2)}
    posts = [
        {"id": f"{area}-{author}-{copy}", "author": author, "text": f"hello {copy}", **inside(area)}
        for area, group in authors.items()
        for author in group
        for copy in range(2)
    ]
    tw.add_posts(posts)
    tw("pair")
    links = tw.rows("select area_id, other_id, value from area_pairs where feature = 'common_users' order by 1")
    assert links == [("A00", "A01", 0.2), ("A01", "A00", 0.2)]


def test_only_the_closest_pairs_are_stored(tw):
    tw.add_areas(30)
    assert tw.json("pair")["features"][0]["pairs"] == 435
    assert tw.rows("select count(*) from area_pairs") == [(300,)]
