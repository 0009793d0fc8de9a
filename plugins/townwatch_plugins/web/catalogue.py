"""Datasette's metadata: every view with its description and facets, and the ready-made queries."""

import tomllib
from pathlib import Path
from typing import Any

from townwatch_schemas import views

DATABASE = "tw"
FACETS = {
    "posts": ["source", "language"],
    "post_areas": ["method"],
    "mentions": ["outcome"],
    "ranking": ["surveyed", "caution"],
    "above_expected": ["verdict"],
    "survey": ["measure", "wave"],
    "covariates": ["name"],
    "evaluation_curves": ["method", "metric"],
    "evaluation_predictions": ["method"],
    "evaluation_bands": ["method", "variable"],
    "alerts": ["signal", "period"],
    "signals": ["signal"],
    "daily_counts": ["dataset", "type"],
    "trend_scores": ["type", "lag"],
    "backtests": ["type", "lag"],
    "forecasts": ["command", "type"],
    "outlook": ["verdict", "type"],
    "skipped_rows": ["reason"],
}


def metadata() -> dict[str, Any]:
    tables = {
        name: {"description": view.about, "columns": view.columns, "facets": FACETS.get(name, [])}
        for name, view in views().items()
    }
    queries = tomllib.loads(Path(__file__).with_name("queries.toml").read_text("utf-8"))
    return {"databases": {DATABASE: {"title": "Query", "tables": tables, "queries": queries}}}
