create table _places (
    -- The gazetteer.
    id integer primary key,    -- a hash of the rest, so that no place is stored twice
    name text not null,
    other_names text not null, -- JSON list
    kind text,
    lat real,
    lon real,
    extent blob                -- for a street or an outline: evenly spread pairs of lon and lat, as little-endian doubles
);

create table _corrections (
    -- What the user has said about a name.
    name text primary key,
    action text not null check (action in ('block', 'alias', 'pin')),
    target text -- the name that an alias stands for, or the id of a pin's area
);

create table _mentions (
    seq integer not null,
    start_char integer not null,
    end_char integer not null,
    name text not null,
    outcome text not null,
    area_id text,
    primary key (seq, start_char)
) without rowid;

create table _place_names (
    -- The mentions, counted.
    name text not null,
    outcome text not null,
    area_id text,
    mentions integer not null,
    posts integer not null
);

create table _post_areas (
    seq integer not null,
    area_id text not null,
    method text not null,
    primary key (seq, area_id)
) without rowid;

create trigger _geolocation_follows_posts after delete on _posts begin
    delete from _mentions where seq = old.seq;
    delete from _post_areas where seq = old.seq;
end;
