import pytest

from driver import inside


def test_the_parts_add_up_to_the_score(tw, surveyed):
    known, unknown = (tw.json("explain", area) for area in ("A04", "ward 7"))
    parts = [{row["source"]: row["contribution"] for row in found["parts"]} for found in (known, unknown)]
    assert set(parts[0]) == {"own survey", "neighbours", "covariates", "posts"}
    assert parts[0]["own survey"] != 0 == parts[1]["own survey"]
    gap = known["area"]["score"] - unknown["area"]["score"]
    assert sum(parts[0].values()) - sum(parts[1].values()) == pytest.approx(gap)
    assert "40 posts by 40 authors" in tw("explain", "A04").out


def test_a_term_needs_five_authors_in_the_area(tw, surveyed):
    voices = [(f"fan{n}", "regatta @someone") for n in range(5)] + [(f"few{n % 4}", "zeppelin") for n in range(30)]
    tw.add_posts(
        [{"id": f"x{n}", "author": who, "text": f"{text} {n}", **inside(4)} for n, (who, text) in enumerate(voices)]
    )
    terms = [row["term"] for row in tw.json("explain", "A04")["terms"]]
    assert terms[0] == "regatta"
    assert not {"zeppelin", "@someone", "street"} & set(terms)


def test_what_few_authors_wrote_is_withheld(tw, surveyed):
    tw.add_posts([{"id": f"x{n}", "author": f"fan{n}", "text": "regatta boat sail", **inside(4)} for n in range(40)])
    tw("featurize", "topics", "--topics", "5")
    thin = tw.json("explain", surveyed.thin)
    assert thin["terms"] == thin["topics"] == []
    assert "posts" not in [row["source"] for row in thin["parts"]]
    assert "regatta" in tw.json("explain", "A04")["topics"][0]["words"]


def test_it_explains_the_latest_ranking_and_keeps_it_fresh(tw, surveyed):
    tw("rank", "--features", "covariates")
    surveyed.survey(range(1, 36, 2), "--replace")
    found = tw.json("explain", "A01")
    assert found["area"]["surveyed"] and found["area"]["posts"] is None
    assert {row["source"] for row in found["parts"]} == {"own survey", "covariates"}


def test_an_unclear_area_gets_choices(tw):
    tw.add_areas(12)
    assert "A01 for Ward 1, A10 for Ward 10" in tw.fails("explain", "rd 1")
    assert "try Ward 3" in tw.fails("explain", "Wart 3")


def test_topics_fitted_after_the_ranking_appear_without_ranking_again(tw, surveyed):
    tw.add_posts([{"id": f"x{n}", "author": f"fan{n}", "text": "regatta boat sail", **inside(4)} for n in range(40)])
    tw("rank")
    tw("featurize", "topics", "--topics", "5")
    assert "tw rank" not in tw("explain", "A04").err
    assert "regatta" in tw.json("explain", "A04")["topics"][0]["words"]
