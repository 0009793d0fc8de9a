"""A made-up town. Its posts foretell assaults two days ahead, and say nothing about theft."""

from datetime import date, timedelta

import numpy as np
import pytest

WORDS = ["river", "market", "bridge", "garden", "school", "church", "bakery", "cinema", "museum", "harbour"]


class Town:
    def __init__(self, days=300, seed=0):
        self.days = [str(date(2021, 1, 4) + timedelta(n)) for n in range(days)]
        self.random = np.random.default_rng(seed)
        self.tension = self.random.normal(size=days)
        self.counts = {
            "assault": self.random.poisson(60 * np.exp(0.25 * np.roll(self.tension, 2))),
            "theft": self.random.poisson(np.where(np.arange(days) % 7 >= 5, 120, 80)),
        }

    def incidents(self):
        return [
            {"date": day, "type": name, "count": int(counts[n])}
            for n, day in enumerate(self.days)
            for name, counts in self.counts.items()
        ]

    def posts(self):
        rows = []
        for day, tension in zip(self.days, self.tension):
            for n in range(10):
                mood = "awful angry crowd gathering!" if n < 5 + 2.5 * tension else "lovely calm evening walk"
                text = f"{mood} {' '.join(self.random.choice(WORDS, 2))}"
                rows.append({"id": f"{day}-{n}", "created_at": f"{day} 23:{n:02}", "text": text})
        return rows

    def weather(self):
        return [{"date": day, "heat": round(20 + 5 * tension, 1)} for day, tension in zip(self.days, self.tension)]


@pytest.fixture
def new_town():
    return Town


@pytest.fixture
def town(tw):
    """Its incidents are loaded."""
    made = Town()
    tw.ingest("incidents", made.incidents())
    return made
