create table _areas (
    id text primary key,
    name text not null,
    lat real not null,      -- centre
    lon real not null,
    wkb blob not null,      -- the polygon in WGS 84, for computing
    geometry text not null  -- the same as GeoJSON, for reading
);
