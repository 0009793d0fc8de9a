create table _settings (
    -- Facts about the whole workspace, such as its time zone.
    name text primary key,
    value text not null
);

create table _revisions (
    -- A counter for each kind of ingested data and each step. It rises with every change.
    name text primary key,
    revision integer not null
);

create table _steps (
    -- The latest run of each step.
    name text primary key,
    command text not null,  -- what a user types to run it
    settings text not null, -- JSON, with the seed
    inputs text not null,   -- JSON: the revision of everything that it read
    summary text not null,  -- JSON: what it returned
    version text not null,
    finished_at text not null
);

create table _watermarks (
    -- How far each kind of cached per-post work has come.
    work text primary key,
    basis text not null,      -- JSON: what the cached results depend on
    last_seq integer not null
);
