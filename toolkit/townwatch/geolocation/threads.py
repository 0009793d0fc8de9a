"""Gives a reply that names no place the areas of the post that it answers, or else of its thread's first post."""

from townwatch.geolocation.base import UNSETTLED
from townwatch.workspace import Workspace

METHOD = "thread"


def follow_threads(workspace: Workspace) -> None:
    workspace.execute(
        f"""create temp table replies as
            select seq, (select seq from _posts where id = reply.reply_to) as parent,
                        (select seq from _posts where id = reply.thread) as root
            from _posts reply
            where coalesce(reply_to, thread) is not null and {UNSETTLED}
              and seq not in (select seq from _mentions where outcome != 'ordinary_phrase')"""
    )
    workspace.execute("create index temp.replies_to on replies (parent)")
    for link in ("parent", "root"):
        workspace.execute(
            f"""insert or ignore into _post_areas
                with recursive inherited (seq, area_id) as (
                    select reply.seq, area_id from replies reply join _post_areas placed on placed.seq = reply.{link}
                    union
                    select reply.seq, area_id from inherited join replies reply on reply.parent = inherited.seq
                )
                select seq, area_id, ? from inherited""",
            METHOD,
        )
        workspace.execute("delete from replies where seq in (select seq from _post_areas)")
    workspace.execute("drop table replies")
