"""What each name says about a post's area, when nothing else in the post helps."""

import polars as pl
from polars import col

SHARE_BEYOND_DOUBT = 0.9
SHARE_OF_ONE_PLACE = 0.66
METRES_ACROSS_ONE_SITE = 200
ACROSS = pl.max_horizontal(col("east") - col("west"), col("north") - col("south"))

NAMESAKES_OF_A_DISTRICT = 6
NAMESAKES_OF_A_TOWN = 25
SHARE_OF_THE_VOTE = 0.35


def with_outcomes(
    names: pl.DataFrame, places: pl.DataFrame, namesakes: pl.DataFrame, spots: pl.DataFrame
) -> pl.DataFrame:
    """Adds `outcome` and `area_id` to the names. `places` and `namesakes` pair an `entry` with each `place`.

    A point cannot show how far a district reaches, but the places named after it can, so they vote.
    """
    names = names.join(_reach(places, spots), on="entry", how="left")
    names = names.join(_vote(places, namesakes, spots), on="entry", how="left").with_columns(
        col("namesakes").fill_null(0)
    )
    is_district = col("namesakes") >= NAMESAKES_OF_A_DISTRICT
    is_town = col("namesakes") >= NAMESAKES_OF_A_TOWN
    voted = is_district & col("only_points").fill_null(True) & ~col("certain")
    stays = col("fits") & (~voted | col("backed"))
    moves = voted & ~stays & col("won")
    outcomes = {
        "ordinary_phrase": col("blocked"),
        "too_large": col("large") | (~stays & ~moves & ((col("places") == 1) | col("fits") | (voted & is_town))),
        "no_coordinates": col("places").is_null(),
        "ambiguous": ~stays & ~moves,
        "outside": pl.when(moves).then("leader").otherwise("area_id").is_null(),
    }
    outcome = pl.coalesce(*(pl.when(holds).then(pl.lit(name)) for name, holds in outcomes.items()), pl.lit("located"))
    return names.with_columns(
        outcome=outcome,
        area_id=pl.when(outcome != "located").then(None).when(moves).then("leader").otherwise("area_id"),
        district=col("district") | col("large") | is_district,
    )


def _reach(places: pl.DataFrame, spots: pl.DataFrame) -> pl.DataFrame:
    """For each name with coordinates: its main area, and whether it `fits` there."""
    weighed = places.join(spots.with_columns(weight=1 / pl.len().over("place")), on="place")
    by_area = (
        weighed.filter(col("near") | ~col("near").any().over("entry"))
        .group_by("entry", "area_id")
        .agg(col("weight").sum(), lightest=col("weight").min(), **_corners("x", "y", "x", "y"))
        .with_columns(col("weight").round(6), across_main=ACROSS)
    )
    reach = (
        by_area.sort("weight", col("area_id").rank("dense"), descending=[True, False], nulls_last=True)
        .group_by("entry")
        .agg(
            col("area_id", "weight", "across_main").first(),
            col("lightest").min(),
            places=col("weight").sum(),
            **_corners("west", "south", "east", "north"),
        )
    )
    share, count = col("weight") / col("places"), col("places").round()
    # Records that agree on one site outweigh a stray one. Branches of a chain do not.
    is_one_place = (count == 1) | (col("across_main") <= METRES_ACROSS_ONE_SITE)
    fits = (
        (share > SHARE_BEYOND_DOUBT)
        | ((share >= SHARE_OF_ONE_PLACE) & is_one_place)
        | (ACROSS <= METRES_ACROSS_ONE_SITE)
    )
    return reach.select("entry", "area_id", places=count, fits=fits, only_points=col("lightest") == 1)


def _corners(west: str, south: str, east: str, north: str) -> dict[str, pl.Expr]:
    return {"west": col(west).min(), "south": col(south).min(), "east": col(east).max(), "north": col(north).max()}


def _vote(places: pl.DataFrame, namesakes: pl.DataFrame, spots: pl.DataFrame) -> pl.DataFrame:
    """Whether the votes `backed` an area of the name's own, and whether their `leader` has `won`."""
    voters = pl.concat([places.with_columns(own=True), namesakes.with_columns(own=False)])
    voters = voters.filter(col("entry").is_in(namesakes["entry"].implode())).unique(["entry", "place"], keep="first")
    homes = spots.unique("place", keep="first").select("place", "area_id")
    tally = (
        voters.join(homes, on="place", how="left").group_by("entry", "area_id").agg(col("own").sum(), votes=pl.len())
    )
    votes = col("votes")
    total, most = votes.sum().over("entry"), votes.max().over("entry")
    return (
        tally.with_columns(enough=votes >= SHARE_OF_THE_VOTE * total, leads=votes == most)
        .with_columns(namesakes=votes - col("own"), backed=col("enough") & (col("own") > 0))
        .sort("leads")
        .group_by("entry")
        .agg(col("namesakes", "leads").sum(), col("backed", "enough").any(), leader=col("area_id").last())
        .select("entry", "namesakes", "backed", "leader", won=col("enough") & (col("leads") == 1))
    )
