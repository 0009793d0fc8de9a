from driver import inside

LOCATED = [{"id": f"in{number}", "text": "Here", **inside(number % 4)} for number in range(10)]
UNLOCATED = [{"id": f"out{number}", "text": "Somewhere", "lat": None, "lon": None} for number in range(60)]
OPTIONS = ("--located-only", "--sample", 8)
IDS = "select id from posts order by 1"


def test_the_sample_is_capped_and_the_same_in_any_order(tw, load, small_pieces):
    tw.add_areas(4)
    empty = (tw.folder / "tw.db").read_bytes()
    result = load(LOCATED + UNLOCATED, *OPTIONS)
    assert (result["unlocated"], result["sampled"], result["added"], result["repeated"]) == (60, 8, 18, 0)
    at_once, before = tw.rows(IDS), tw.dump()
    assert {(post["id"],) for post in LOCATED} < set(at_once)
    load(LOCATED + UNLOCATED, *OPTIONS)
    assert tw.dump() == before

    tw.write("tw.db", empty)
    for part in (UNLOCATED[40:], UNLOCATED[39:10:-1], LOCATED + UNLOCATED[:11]):
        tw.ingest("posts", part, *OPTIONS)
    assert tw.rows(IDS) == at_once


def test_posts_that_were_ingested_in_full_never_make_way(tw, load):
    tw.add_areas(4)
    load(UNLOCATED[:5])
    load(UNLOCATED[:10], *OPTIONS)
    load(UNLOCATED[5:10])
    load(UNLOCATED, *OPTIONS)
    assert {(post["id"],) for post in UNLOCATED[:10]} < set(tw.rows(IDS))


def test_it_needs_areas(tw):
    assert "tw ingest areas" in tw.fails("ingest", "posts", tw.write("posts.csv", LOCATED), "--located-only")
