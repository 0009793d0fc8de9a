import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table

SAME_OPTIONS = "To redo a step as it was, give its options again, or let tw report redo it with the last ones."


def command() -> None:
    """Show what is loaded, what is stale and what to run next."""
    result = tw.status(session.workspace())
    loaded = ", ".join(f"{row['count']:,} {row['unit']}" for row in result["loaded"] if row["count"])
    absent = ", ".join(row["data"] for row in result["loaded"] if not row["count"])
    steps = [{**step, "state": f"stale: {step['stale']}" if step["stale"] else "fresh"} for step in result["steps"]]
    show(
        result,
        f"{result['workspace']}, in the time zone {result['timezone']}.",
        f"Loaded: {loaded}." if loaded else None,
        f"Not loaded: {absent}." if absent else None,
        table(steps, {"command": "step", "state": "state", "finished_at": "last run (UTC)"}),
        SAME_OPTIONS if any(step["stale"] for step in steps) else None,
        "Next: " + "\n      ".join(result["next"]),
    )
