"""What the synthetic residents say. Every sentence is made up."""

import re
from dataclasses import dataclass
from itertools import product


@dataclass(frozen=True)
class Theme:
    """`share` is its weight in an average area, and `lean` how much commoner it is where trust is high."""

    share: float
    lean: float
    templates: tuple[str, ...]

    def sentences(self) -> list[str]:
        """Every way to fill the {a|b} choices."""
        choices = ([part.split("|") for part in re.split("[{}]", template)] for template in self.templates)
        return ["".join(parts) for choice in choices for parts in product(*choice)]


def _theme(share: float, lean: float, *templates: str) -> Theme:
    return Theme(share, lean, templates)


THEMES = (
    _theme(
        1.0,
        0.55,
        "{Lovely|Wonderful|Great|Friendly} {neighbours|volunteers|families} {helping with|organising|sharing} the"
        " {street party|litter pick|food bank|book swap|fundraiser}",
        "{Thanks to|So grateful to|Proud of} the {kind|generous|helpful} {neighbours|volunteers} who"
        " {returned my keys|fixed the bench|checked on us|welcomed us}",
    ),
    _theme(
        0.8,
        0.3,
        "{Beautiful|Peaceful|Sunny|Quiet} {walk|picnic|stroll} among the {roses|tulips|trees|allotments|blossom}",
        "{Planting|Watering|Weeding} {roses|tulips|herbs|seedlings|trees} in the {community garden|allotments}",
    ),
    _theme(
        0.8,
        -0.45,
        "{Sick of|Angry about|Fed up with|Disgusted by} the {graffiti|litter|rubbish|noise|vandalism|broken glass}"
        " and {broken lights|abandoned cars|dumped mattresses|smashed windows}",
        "{Awful|Horrible|Dirty|Nasty} {mess|graffiti|litter} and nobody {cares|cleans it|reports it}",
    ),
    _theme(
        0.5,
        -0.55,
        "{Another|Terrible|Scary|Violent} {robbery|burglary|fight|assault|theft|mugging} and {police|sirens|shouting}"
        " {everywhere|all night|again}",
        "{Feeling unsafe|Scared|Worried} after my {bike|phone|wallet|car} was stolen",
    ),
    _theme(
        1.6,
        0,
        "{Having|Ordering|Trying|Queueing for} {coffee|noodles|pizza|curry|pancakes|dumplings|soup} and"
        " {cake|salad|tea|chips|bread} for {lunch|dinner|breakfast}",
        "{Delicious|Tasty|Bland|Overpriced} {coffee|noodles|pizza|curry|pancakes} for {lunch|dinner|breakfast}",
    ),
    _theme(
        1.2,
        0,
        "{Waiting for|Catching|Missed|Running for} the {early|last|express|crowded} {bus|tram|train} to"
        " {work|the office|college}",
        "{Traffic|Roadworks|Delays} {slowing|blocking|diverting} the {bus|tram|commute}",
    ),
    _theme(
        1.0,
        0,
        "{Watching|Playing|Coaching} {football|cricket|tennis|netball} with the {team|club|juniors} before the"
        " {match|final|tournament}",
    ),
    _theme(
        1.0,
        0,
        "{Tickets for|Rehearsing for|Dancing after} the {jazz|folk|choir|comedy|drum} {gig|concert|festival|show}",
    ),
)
CUES = (" at ", " at ", " near ", " outside ", " by ")
TIMES = ("", "", " today", " tonight", " this morning", " this afternoon", " yesterday", " this weekend", " right now")
ASIDES = (*[""] * 24, "Anyone else? ", "More on this later. ", "Same as before. ", "What a day. ", "Not again. ")
SYLLABLES = tuple(map("".join, product("bdfklmnprstvz", "aeiou")))
# Names that place nothing, as in any real gazetteer.
CHAIN, ORDINARY_PHRASE = "Pennywhistle Pantry", "What a Day"
