"""A synthetic city, and the files that an analyst would hold about it."""

import json
import zlib
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from townwatch.synthetic import geography, phrases
from townwatch.synthetic.geography import PLACES_PER_AREA, Floats
from townwatch.synthetic.posts import post_batches

TABLES = ("places", "survey", "reports", "covariates", "incidents", "weather", "truth")
FILES = ("areas.geojson", "posts.csv", *(f"{table}.csv" for table in TABLES))
ITEMS = ("trusts", "watches", "defends")
# Each type's share of incidents, its rise at weekends, and its rise per degree of warmth.
CRIMES = {"theft": (0.45, -0.15, 0.005), "assault": (0.3, 0.45, 0.025), "burglary": (0.25, -0.25, -0.01)}


class SyntheticCity:
    """The same arguments always give the same city.

    Trust depends on deprivation, on location, and on a local part that only the posts reveal.
    In one area, `changed_area`, the posts sour and incidents rise from `change_day`.
    `locatable` is the share of posts that name a place or carry coordinates, and `surveyed` a share of the areas.
    """

    first_day, change_day, end_day = date(2022, 1, 1), date(2024, 7, 1), date(2025, 1, 1)

    def __init__(
        self, areas: int = 120, posts: int = 60_000, *, locatable: float = 0.8, surveyed: float = 0.45, seed: int = 0
    ) -> None:
        self.areas, self.posts, self.locatable, self.surveyed, self.seed = areas, posts, locatable, surveyed, seed
        rng = self.random("city")
        self.shapes = geography.ward_shapes(areas, rng)
        radii = shapely.maximum_inscribed_circle(self.shapes, 0.05)
        self._centres, self._radii = shapely.get_coordinates(radii)[::2], shapely.length(radii)
        self.nearest = KDTree(self._centres).query(self._centres, min(areas, 12))[1]

        names = geography.made_up_names(rng)
        self.ids = pl.Series([f"SYN{number + 1:03}" for number in range(areas)])
        self.names = names[:areas]
        self.place_names = geography.place_names(names[areas:], areas * PLACES_PER_AREA, rng)

        self.population = rng.lognormal(9, 0.25, areas).round(-1)
        self.deprivation = 0.85 * geography.smooth_field(self._centres, rng) + rng.normal(0, 0.5, areas)
        trust = -0.55 * self.deprivation + 0.5 * geography.smooth_field(self._centres, rng) + rng.normal(0, 0.6, areas)
        self._standard_trust = (trust - trust.mean()) / trust.std()
        self.trust = 3.3 + 0.45 * self._standard_trust
        self.mood = 0.8 * self._standard_trust + rng.normal(0, 0.3, areas)
        self.activity = self.population * rng.lognormal(0, 0.7, areas)
        self.changed_area = int(np.argmax(self.activity * (self.mood > np.median(self.mood))))

    def random(self, purpose: str) -> np.random.Generator:
        """A stream for each file, so that none depends on which others are made."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def points_in(self, areas: NDArray[Any], rng: np.random.Generator) -> Floats:
        """A longitude and latitude well inside each of these areas."""
        reach = 0.85 * self._radii[areas] * np.sqrt(rng.random(len(areas)))
        turn = rng.uniform(0, 2 * np.pi, len(areas))
        return geography.to_degrees(self._centres[areas] + np.c_[reach * np.cos(turn), reach * np.sin(turn)])

    def write(self, folder: str | Path, files: Iterable[str] = FILES) -> None:
        """Write these files, overwriting any of the same name."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name in files:
            self.write_file(name, Path(folder, name))

    def write_file(self, name: str, path: Path) -> None:
        """Write one of `FILES`."""
        with path.open("wb") as file:
            if name == "areas.geojson":
                file.write(json.dumps(self.geojson()).encode())
                return
            batches = post_batches(self) if name == "posts.csv" else [getattr(self, Path(name).stem)()]
            for number, batch in enumerate(batches):
                batch.write_csv(file, include_header=number == 0, datetime_format="%Y-%m-%dT%H:%M:%SZ")

    def geojson(self) -> dict[str, Any]:
        shapes = shapely.to_geojson(shapely.transform(self.shapes, geography.to_degrees))
        features = [
            {"type": "Feature", "properties": {"id": area, "name": name}, "geometry": json.loads(shape)}
            for area, name, shape in zip(self.ids, self.names, shapes)
        ]
        return {"type": "FeatureCollection", "name": "A synthetic city", "features": features}

    def places(self) -> pl.DataFrame:
        rng = self.random("places")
        extras = pl.Series([phrases.CHAIN] * 4 + [phrases.ORDINARY_PHRASE])
        areas = np.r_[np.arange(self.areas).repeat(PLACES_PER_AREA), np.arange(len(extras)) % self.areas]
        lon, lat = self.points_in(areas, rng).T
        return pl.DataFrame({"name": pl.concat([self.place_names, extras]), "lat": lat, "lon": lon})

    def reports(self) -> pl.DataFrame:
        """A row for each respondent, who answers three items from 1 to 5."""
        rng = self.random("reports")
        surveyed = np.sort(rng.permutation(self.areas)[: round(self.surveyed * self.areas)])
        areas = surveyed.repeat(rng.integers(12, 40, len(surveyed)))
        opinion = self.trust[areas] + rng.normal(0, 0.7, len(areas))
        answers = {item: np.rint(rng.normal(opinion, 0.5)).clip(1, 5).astype(int) for item in ITEMS}
        return pl.DataFrame({"id": self.ids.gather(areas), **answers})

    def survey(self) -> pl.DataFrame:
        """The mean of each area's reports."""
        by_area = self.reports().group_by("id", maintain_order=True)
        return by_area.agg(trust=pl.mean_horizontal(ITEMS).mean().round(3), reports=pl.len())

    def covariates(self) -> pl.DataFrame:
        rng = self.random("covariates")
        return pl.DataFrame(
            {
                "id": self.ids,
                "population": self.population.astype(int),
                "deprivation": (25 * np.exp(0.35 * self.deprivation)).round(1),
                "percent_renting": (100 / (1 + np.exp(rng.normal(0.4 - 0.4 * self.deprivation, 0.5)))).round(1),
                "median_age": rng.normal(38 - self.deprivation, 4).round(1),
            }
        )

    def weather(self) -> pl.DataFrame:
        rng = self.random("weather")
        days = np.arange(np.datetime64(self.first_day), np.datetime64(self.end_day))
        spells = np.convolve(rng.normal(0, 1.3, len(days)), np.ones(5), "same")
        temperature = 11 - 8 * np.cos(2 * np.pi * (np.arange(len(days)) - 20) / 365.25) + spells
        rain = rng.exponential(5, len(days)) * (rng.random(len(days)) < 0.4)
        return pl.DataFrame({"date": days, "temperature": temperature.round(1), "rain": rain.round(1)})

    def incidents(self) -> pl.DataFrame:
        """They follow the weekday and the weather. Posts say nothing about when they happen."""
        rng, weather = self.random("incidents"), self.weather()
        weekend, warmth = (weather["date"].dt.weekday() > 5).to_numpy(), weather["temperature"].to_numpy() - 11
        before = self.population * np.exp(0.25 * self.deprivation - 0.3 * self._standard_trust)
        after = before * np.where(np.arange(self.areas) == self.changed_area, 4, 1)
        tables = []
        for crime, (share, at_weekends, per_degree) in CRIMES.items():
            daily = 0.4 * min(self.areas, 500) * share * np.exp(at_weekends * weekend + per_degree * warmth)
            days = weather["date"].gather(np.arange(len(daily)).repeat(rng.poisson(daily)))
            early, late = (rng.choice(self.areas, len(days), p=risk / risk.sum()) for risk in (before, after))
            lon, lat = self.points_in(np.where((days < self.change_day).to_numpy(), early, late), rng).T
            tables.append(pl.DataFrame({"date": days, "type": crime, "lat": lat, "lon": lon}))
        incidents = pl.concat(tables).sort("date", maintain_order=True).with_row_index("id")
        return incidents.with_columns(id="synthetic-" + pl.col("id").cast(pl.String))

    def truth(self) -> pl.DataFrame:
        """What no analyst has: every area's real trust, and where the change was planted."""
        changed_on = [self.change_day if area == self.changed_area else None for area in range(self.areas)]
        return pl.DataFrame(
            {"id": self.ids, "name": self.names, "trust": self.trust.round(4), "changed_on": changed_on}
        )
