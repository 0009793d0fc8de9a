"""Each area's share of the city's count: its long-run share, moved by how it has fared lately."""

import numpy as np

from townwatch.forecasting.calendar import Floats
from townwatch.forecasting.count_model import log_ratio
from townwatch.forecasting.negative_binomial import dispersion_of, regress
from townwatch.forecasting.trailing import faded_sum

RECENT_YEARS = (0.03, 0.1, 0.3)
"""Half-lives. That of the long run is one year."""
PRIOR_INCIDENTS, SPREAD = 1.0, 0.3


class AreaShares:
    """Arrays are weeks × areas, and row w uses only the weeks through w. In a monthly feed, a week is a month."""

    def __init__(self, city: Floats, areas: Floats, prior: Floats, weeks_in_year: int) -> None:
        """`city` has one column. An area with few incidents stays near its `prior` share."""
        self._city, self._areas, self._year = city, areas, weeks_in_year
        counts, exposure = faded_sum(areas, weeks_in_year), faded_sum(city, weeks_in_year)
        self.long_run = (counts + PRIOR_INCIDENTS) / (exposure + PRIOR_INCIDENTS / prior)
        half_lives = [years * weeks_in_year for years in RECENT_YEARS]
        surges = (log_ratio(faded_sum(areas, each), self.long_run * faded_sum(city, each)) for each in half_lives)
        self._surges = np.stack(list(surges), axis=-1)

    def forecast(self, fitted_in: int, ahead: int) -> tuple[Floats, float]:
        """The shares `ahead` weeks after each week, and their dispersion, as learned by the week `fitted_in`."""
        weeks = np.arange(max(fitted_in - ahead - self._year, 0), fitted_in - ahead + 1)
        weeks = weeks[(self._city[weeks, 0] > 0) & (self._city[weeks + ahead, 0] > 0)]
        usual, counts = (self.long_run[weeks] * self._city[weeks + ahead]).ravel(), self._areas[weeks + ahead].ravel()
        inputs = self._surges[weeks].reshape(-1, len(RECENT_YEARS))
        coefficients = regress(inputs, counts, np.log(usual), np.full(len(RECENT_YEARS), SPREAD))
        dispersion = dispersion_of(counts, usual * np.exp(inputs @ coefficients))
        return self.long_run * np.exp(self._surges @ coefficients), dispersion
