create table _signals (
    -- The latest run of tw monitor: a row for each area, period and signal that has data.
    area_id text not null,
    signal text not null,
    period text not null,
    value real not null,
    city real not null,
    expected real,           -- null where there was too little to test
    posts integer,           -- null, like authors, for a signal that is not made from text
    authors integer,
    q_value real,
    is_alert integer not null,
    primary key (area_id, signal, period)
) without rowid;

create table _wave_changes (
    -- How each area moved between the last two waves of a survey.
    area_id text primary key,
    measure text not null,
    earlier_wave text not null,
    later_wave text not null,
    change real not null,
    low real not null,
    high real not null,
    change_from_posts real,
    authors integer
);
