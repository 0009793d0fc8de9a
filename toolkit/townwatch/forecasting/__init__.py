"""Forecasts of incidents: their direction over days, and their totals over weeks."""
