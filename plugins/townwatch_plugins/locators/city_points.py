"""Tells the point that a platform gives to a whole city from a busy venue.

Both stand out by their number of posts. A venue's posts say where they are; a city's name the town, or nothing.
"""

import re
from collections import Counter
from dataclasses import dataclass

from townwatch.workspace import Workspace

FEWEST_POSTS = 20
SMALLEST_SHARE = 0.02
TIMES_THE_TYPICAL_POINT = 15
# With nothing in the text to go by, the numbers must be starker.
FEWEST_SILENT_POSTS = 100
SHARE_BEYOND_ANY_VENUE = 0.1
POSTS_PER_FEED = 5

POSTS_TO_READ = 2000
SHARE_THAT_AGREES = 0.25
CHECK_IN = re.compile(r"(?:@|\b[Aa]t) (?:the )?([^\W\d]\w+(?: [A-Z]\w+)*)(, [A-Z])?")


@dataclass(frozen=True)
class CityPoint:
    lat: float
    lon: float
    posts: int
    reason: str


def find_city_points(workspace: Workspace) -> list[CityPoint]:
    """Judges the busiest rows of the temporary table `points`."""
    sizes = workspace.rows("select posts, sum(posts) from points where area_id != '' group by posts order by posts")
    total = sum(posts for _, posts in sizes)
    busiest = workspace.rows(
        "select lat, lon, posts from points where area_id != '' and posts >= ? order by posts desc, lat, lon",
        max(FEWEST_POSTS, SMALLEST_SHARE * total),
    )
    return [
        CityPoint(lat, lon, posts, reason)
        for lat, lon, posts in busiest
        if posts >= TIMES_THE_TYPICAL_POINT * _typical_size(sizes, posts)
        and (reason := _why_not_a_venue(workspace, lat, lon, posts, posts / total))
    ]


def _typical_size(sizes: list[tuple[int, int]], size: int) -> int:
    """How many posts share the point of the median post, among points far quieter than this one."""
    quieter = [(other, posts) for other, posts in sizes if other <= size / 2]
    # A crowd of points as busy as this one makes it ordinary.
    if sum(posts // other for other, posts in sizes if other > size / 2) > 4:
        return size
    remaining = sum(posts for _, posts in quieter) / 2
    for other, posts in quieter:
        if (remaining := remaining - posts) <= 0:
            return other
    return size


def _why_not_a_venue(workspace: Workspace, lat: float, lon: float, posts: int, share: float) -> str | None:
    here = "from _posts where lat = ? and lon = ?"
    texts = [text for (text,) in workspace.rows(f"select text {here} order by id limit ?", lat, lon, POSTS_TO_READ)]
    check_ins = [found[-1] for found in map(CHECK_IN.findall, texts) if found]
    for label, times in Counter(label for label, _ in check_ins).most_common(1):
        if times >= SHARE_THAT_AGREES * len(texts):
            with_region = sum(bool(region) for other, region in check_ins if other == label) > times / 2
            return "they check in to a whole town" if with_region else None
    if posts < FEWEST_SILENT_POSTS:
        return None
    if share >= SHARE_BEYOND_ANY_VENUE:
        return f"it holds {share:.0%} of all posts with a point, and they name no venue"
    if posts >= POSTS_PER_FEED * workspace.value(f"select count(distinct author) {here}", lat, lon):
        return "a few feeds stamp it on their posts, and they name no venue"
    return None
