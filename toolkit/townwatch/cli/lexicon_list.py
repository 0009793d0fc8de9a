import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show
from townwatch.errors import counted


def command() -> None:
    """Show which lexicons are added, where to get the others, and on what terms."""
    lexicons = tw.list_lexicons(session.workspace())
    # Lines and not a table, which would break the addresses.
    entries = (
        f"{each['name']}: {counted(each['entries'], 'entry', 'entries') if each['entries'] else 'not added'}\n"
        f"  Get it: {each['source']}\n  Terms:  {each['terms']}\n  PATH:   {each['layout']}\n"
        for each in lexicons
    )
    show(lexicons, *entries, "Add one with tw lexicon add NAME PATH. vader and textblob need none.")
