import pytest

TEXTS = "select text from posts order by 1"


@pytest.mark.parametrize("rounded", ["1.2316E+18", "1,2316E+18", "1231600000000000000", "1231612345678910000"])
def test_rounded_ids_never_merge_posts(tw, rounded):
    first = [{"id": rounded, "author": "a", "text": "one"}, {"id": rounded, "author": "b", "text": "one"}]
    for rows in (first, [{"id": rounded, "author": "a", "text": "two"}], first):
        tw.add_posts(rows)
    assert tw.rows(TEXTS) == [("one",), ("one",), ("two",)]


def test_rounded_author_ids_never_merge_authors(tw):
    tw.add_posts([{"id": number, "user_id": "1.2E+18", "text": "hello"} for number in range(3)])
    assert tw.rows("select count(distinct author) from posts") == [(3,)]


def test_an_id_used_twice_in_a_file_loses_nothing(tw):
    rows = [{"id": 1, "text": "one"}, {"id": 1, "text": "two"}, {"id": 1, "text": "one"}]
    tw.add_posts(rows)
    before = tw.dump()
    tw.add_posts(rows)
    assert tw.rows(TEXTS) == [("one",), ("two",)]
    assert tw.dump() == before


def test_another_text_under_a_stored_id_needs_a_decision(tw):
    tw.add_posts({"1": "old", "2": "same"})
    file = tw.write("new.csv", "id,text\n1,new\n2,same\n")
    message = tw.fails("ingest", "posts", file)
    assert "line 2" in message and "--replace" in message and "--no-ids" in message
    result = tw.json("ingest", "posts", file, "--replace")
    assert (result["added"], result["replaced"], result["repeated"]) == (0, 1, 1)
    assert tw.rows(TEXTS) == [("new",), ("same",)]
    tw("ingest", "posts", tw.write("more.csv", "id,text\n1,third\n"), "--no-ids")
    assert tw.rows(TEXTS) == [("new",), ("same",), ("third",)]


def test_corrected_coordinates_need_replace(tw):
    tw.add_posts([{"id": 1, "text": "here", "lat": 10, "lon": 50}])
    corrected = [{"id": 1, "text": "here", "lat": 50, "lon": 10}]
    assert "--replace" in tw.add_posts(corrected).err
    assert tw.rows("select lat from posts") == [(10,)]
    tw.ingest("posts", corrected, "--replace")
    assert tw.rows("select lat from posts") == [(50,)]


def test_a_platforms_id_is_trusted(tw, load, tweet):
    load([tweet(1, "whole text")])
    assert load([tweet(1, "whole…"), tweet(2)])["added"] == 1
    assert tw.rows("select text from posts where id = '1'") == [("whole text",)]
