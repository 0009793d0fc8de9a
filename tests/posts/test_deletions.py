import pytest

from townwatch import Workspace
from townwatch.ingest.post_bars import forget_posts

POINT = {"coordinates": [10.5, 50.5]}


@pytest.mark.parametrize("order", [["posts", "notices"], ["notices", "posts"], ["posts", "notices", "posts"], ["both"]])
def test_notices_hold_in_any_order(tw, load, tweet, order):
    gone = tweet(1, "Regrettable")
    posts = [
        gone,
        tweet(2, user=8, retweeted_status=gone),
        tweet(3, coordinates=POINT),
        tweet(5, coordinates=POINT),
        tweet(6, user=9),
    ]
    notices = [
        {"delete": {"status": {"id": 1, "user_id": 7}}},
        {"scrub_geo": {"user_id": 7, "up_to_status_id": 4}},
        {"data": {"user_delete": {"user": {"id": "9"}}}},
    ]
    for name in order:
        load({"posts": posts, "notices": notices, "both": posts + notices}[name])
    assert tw.rows("select id, lat from posts order by 1") == [("3", None), ("5", 50.5)]
    assert b"Regrettable" not in (tw.folder / "tw.db").read_bytes()


@pytest.mark.parametrize("name", ["7", "@user7", "User7", "pseudonym"])
def test_a_forgotten_author_stays_out(tw, load, tweet, name):
    posts = [tweet(1), tweet(2, user=8, retweeted_status=tweet(1)), tweet(3, user=8)]
    load(posts)
    if name == "pseudonym":
        [(name,)] = tw.rows("select author from posts where id = '1'")
    with Workspace() as workspace:
        assert forget_posts(workspace, authors=[name]) == (2, [])
    assert load([*posts, tweet(4)])["barred"] == 3
    assert tw.rows("select id from posts") == [("3",)]


def test_forgotten_plain_posts_stay_out(tw):
    rows = [{"id": 1, "text": "one"}, {"id": 1, "text": "two"}, {"text": "three"}, {"id": 4, "text": "four"}]
    tw.add_posts(rows)
    with Workspace() as workspace:
        forget_posts(workspace, [name for (name,) in tw.rows("select id from posts where text in ('two', 'three')")])
    tw.add_posts(rows)
    assert tw.rows("select text from posts") == [("one",), ("four",)]
