import random
from types import SimpleNamespace

import pytest

from driver import area_id, inside

AREAS, SILENT, THIN = 36, 35, 33


@pytest.fixture
def town(tw):
    """36 made-up areas. Trust is part wealth and part mood, which only the posts show. Even areas are surveyed."""
    mood, wealth = (random.Random(seed).sample(range(AREAS), AREAS) for seed in (1, 2))
    posts = [
        {
            "id": f"{area}-{number}",
            "author": f"{area}-{number % (2 if area == THIN else 40)}",
            "created_at": "2021-06-01",
            "text": f"{'lovely garden' if number < mood[area] else 'awful litter'} street {number}",
            **inside(area, east=0.1 + number / 50),
        }
        for area in range(SILENT)
        for number in range(40)
    ]
    trust = {area_id(area): 100 + 2 * mood[area] + wealth[area] for area in range(AREAS)}
    tw.add_areas(AREAS)
    tw.add_posts(posts)
    tw.ingest("covariates", [{"id": area_id(area), "wealth": wealth[area]} for area in range(AREAS)])

    def survey(areas, *options, values=trust):
        rows = [{"id": area_id(area), "trust": values[area_id(area)]} for area in areas]
        tw.ingest("survey", rows, "--measure", "trust", *options)

    return SimpleNamespace(trust=trust, mood=mood, wealth=wealth, survey=survey, silent="A35", thin="A33")


@pytest.fixture
def surveyed(town):
    town.survey(range(0, AREAS, 2))
    return town
