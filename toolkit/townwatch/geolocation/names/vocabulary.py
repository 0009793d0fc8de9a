"""The English words that names are built from, and that announce one. The lists are model-labelled."""

SPELLINGS = """street st str saint, road rd, avenue ave av, boulevard blvd, drive dr, lane ln, court ct, place pl,
    square sq, terrace ter, crescent cres, circle cir, trail trl, parkway pkwy pky, highway hwy, freeway fwy frwy,
    expressway expy expwy, turnpike tpke, bridge brg, junction jct jn, station stn sta, centre center ctr cntr,
    theatre theater, harbour harbor, park pk, gardens gdns, heights hts, mount mt, fort ft, point pt, creek crk,
    lake lk, building bldg, hospital hosp, university univ uni, elementary elem, school sch, highschool hs,
    apartments apts, playground plgd, market mkt, international intl, national natl, junior jr, north n, south s,
    east e, west w, northeast ne, northwest nw, southeast se, southwest sw, 1st first, 2nd second, 3rd third,
    4th fourth, 5th fifth, 6th sixth, 7th seventh, 8th eighth, 9th ninth, 10th tenth"""
ABBREVIATIONS = {short: word for word, *shorts in map(str.split, SPELLINGS.split(",")) for short in shorts}
"""Other spellings of a word. "St" is both, so Saint and Street count as one word."""

WORDS_BY_ROLE = {
    "street": """street road avenue boulevard drive lane court place square terrace crescent circle trail parkway
        highway freeway expressway tollway turnpike motorway way loop alley mews quay bypass flyover""",
    "site": """park gardens garden playground school highschool elementary academy college university library church
        cathedral chapel mosque temple synagogue hospital clinic station airport terminal bridge tunnel museum gallery
        theatre cinema stadium arena centre hall market mall plaza hotel inn cafe restaurant tavern pub bakery pool
        cemetery apartments estate estates subdivision village colony heights river creek bayou lake canal reservoir
        dam beach island harbour pier wharf junction palace castle tower complex""",
    "route": "i ih interstate us sh sr fm route rte beltway",
    "direction": "north south east west northeast northwest southeast southwest",
    "heading": "northbound southbound eastbound westbound nb sb eb wb",
    "at": "at",
    "near": "near outside opposite behind inside",
    "in": "in",
    "on": "on around along visiting visit visited between towards toward across",
    "to": "to from by off into through past over of",
    "and": "and",
    "the": "the",
    "filler": """a an my our your his her their its this that these those is are was were be been am has have had will
        would can could do does did not no it he she we you they me him them or but if so as for with about what when
        where who why how all any some there here just now please rt via t m re ve ll d""",
}
ROLES = {word: role for role, words in WORDS_BY_ROLE.items() for word in words.split()}
ROLES |= {short: ROLES[word] for short, word in ABBREVIATIONS.items() if word in ROLES} | {"saint": "other"}
BUSINESS_WORDS = ["bar", "club", "house", "shop", "store", "grill", "kitchen", "& co", "ltd", "inc", "llc"]
"""Left off a name as readily as its type, but too common in other senses to show that it is a place."""
TYPES = ["street", "site"]
FUNCTION_WORDS = ["at", "near", "in", "on", "to", "and", "the", "filler", "route"]

# Kinds of place in plain words and OpenStreetMap's, then in GeoNames' codes.
LARGE_KINDS = ["city", "town", "municipality", "borough", "county", "state", "province", "region", "country"]
LARGE_KINDS += ["pplc", "ppla", "ppla2", "adm1", "adm2", "adm3", "pcli", "rgn"]
DISTRICT_KINDS = ["suburb", "quarter", "neighbourhood", "neighborhood", "district", "village", "hamlet", "locality"]
DISTRICT_KINDS += ["ppl", "pplx", "ppll"]
