create table _sources (
    -- Each file that was ingested.
    id integer primary key,
    kind text not null,
    file text not null,
    digest text not null -- of its bytes, so that the same file is listed once
);

create table _skipped_rows (
    source integer not null,
    line integer not null,
    reason text not null,
    primary key (source, line, reason)
) without rowid;

create table _survey (
    measure text not null,
    wave text not null, -- empty unless labelled
    area_id text not null,
    value real not null,
    reports integer,
    effective_reports real, -- independent, equally weighted reports that would be as precise
    spread real,            -- standard deviation between the area's reports
    primary key (measure, wave, area_id)
) without rowid;

create table _covariates (
    -- A missing figure has no row.
    name text not null,
    area_id text not null,
    value real not null,
    primary key (name, area_id)
) without rowid;

create table _series (
    -- A missing figure has no row.
    name text not null,
    day text not null, -- 2020-03-15, or 2020-03 in a monthly series
    value real not null,
    primary key (name, day)
) without rowid;
