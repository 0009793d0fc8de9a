create table _incident_blocks (
    -- Ingested rows, many to a block. Each blob is a Parquet table: id, key, day, second, type, count, lat, lon.
    id integer primary key,
    dataset text not null,
    monthly integer not null,  -- dated by month only
    tallied integer not null,  -- rows are counts, not single incidents
    first_day text not null,
    last_day text not null,
    rows blob not null
);

create table _daily_counts (
    -- The blocks, summed. A day that has no row here is a gap in the feed.
    dataset text not null,
    type text not null,
    day text not null,         -- 2020-03-15, or 2020-03 in a monthly feed
    count integer not null,
    primary key (dataset, type, day)
) without rowid;
