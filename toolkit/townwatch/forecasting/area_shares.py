"""Each area's share of the city's count: its long-run share, moved by how it has fared lately."""

import numpy as np

from townwatch.forecasting.calendar import Floats
from townwatch.forecasting.count_model import log_ratio
from townwatch.forecasting.negative_binomial import dispersion_of, regress
from townwatch.forecasting.trailing import faded_sum

RECENT_YEARS = (0.03, 0.1, 0.3)
"""Half-lives. That of the long run is one year."""
PRIOR_INCIDENTS, SPREAD = 1.0, 0.3
BEYOND_CHANCE = 3
"""In standard deviations."""


class AreaShares:
    """Arrays are weeks × areas, and row w uses only the weeks through w. In a monthly feed, a week is a month."""

    def __init__(self, city: Floats, areas: Floats, prior: Floats, weeks_in_year: int) -> None:
        """`city` has one column. An area with few incidents stays near its `prior` share."""
        self._city, self._areas, self._year = city, areas, weeks_in_year
        counts, exposure = faded_sum(areas, weeks_in_year), faded_sum(city, weeks_in_year)
        self.long_run = (counts + PRIOR_INCIDENTS) / (exposure + PRIOR_INCIDENTS / prior)
        recent, usual = (
            np.stack([faded_sum(each, years * weeks_in_year) for years in RECENT_YEARS], axis=-1)
            for each in (areas, city)
        )
        usual = usual * self.long_run[..., None]
        surges = log_ratio(recent, usual)
        # Most areas only jitter, and would teach the regression to ignore a real shift. So one that is beyond
        # chance is taken at face value, unless such shifts have tended to pass.
        z_squared = 8 * (np.sqrt(recent + 0.5) - np.sqrt(usual + 0.5)) ** 2
        shifts = surges * (1 - (BEYOND_CHANCE**2 / np.maximum(z_squared, BEYOND_CHANCE**2)) ** 2)
        shift = np.take_along_axis(shifts, np.abs(shifts).argmax(axis=-1, keepdims=True), axis=-1)
        self._shifted, self._inputs = self.long_run * np.exp(shift[..., 0]), np.concatenate([surges, shift], axis=-1)

    def forecast(self, fitted_in: int, ahead: int) -> tuple[Floats, float]:
        """The shares `ahead` weeks after each week, and their dispersion, as learned by the week `fitted_in`."""
        weeks, columns = (
            np.arange(max(fitted_in - ahead - self._year, 0), fitted_in - ahead + 1),
            self._inputs.shape[-1],
        )
        weeks = weeks[(self._city[weeks, 0] > 0) & (self._city[weeks + ahead, 0] > 0)]
        usual, counts = (self._shifted[weeks] * self._city[weeks + ahead]).ravel(), self._areas[weeks + ahead].ravel()
        inputs = self._inputs[weeks].reshape(-1, columns)
        coefficients = regress(inputs, counts, np.log(usual), np.full(columns, SPREAD))
        dispersion = dispersion_of(counts, usual * np.exp(inputs @ coefficients))
        return self._shifted * np.exp(self._inputs @ coefficients), dispersion
