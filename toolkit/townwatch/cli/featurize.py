from typing import Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.cli.plugin_options import takes_options_of
from townwatch.errors import counted


@takes_options_of("featurizer")
def command(
    name: Annotated[str, typer.Argument(help="terms, crime_terms, topics, doc2vec, sentiment, or a plugin's.")],
    **options: Any,
) -> None:
    """Turn each area's posts into numbers."""
    result = tw.featurize(session.workspace(), name, **options)
    show(
        result,
        *(table(rows, list(rows[0]), title) for title, rows in result["tables"].items() if rows),
        f"{name}: {counted(result['features'], 'feature')} from {counted(result['posts'], 'post')}"
        f" in {result['areas_with_posts']:,} of {counted(result['areas'], 'area')}.",
    )
