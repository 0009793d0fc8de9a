create table _area_pairs (
    -- Each area's closest few by each pair feature. Rankers work out the pairs that they need.
    feature text not null,
    area_id text not null,
    other_id text not null,
    value real not null,
    primary key (feature, area_id, other_id)
) without rowid;

create table _ranking (
    area_id text primary key,
    rank integer not null,
    score real not null,
    low real,
    high real,
    error real,
    rank_low integer,
    rank_high integer,
    survey_value real,  -- in the latest wave
    posts integer,      -- null if the ranking read no posts
    authors integer,
    expected real       -- the score that its covariates predict
);

create table _ranking_parts (
    area_id text not null,
    source text not null,
    feature text not null,
    contribution real not null,
    primary key (area_id, feature)
) without rowid;

create table _survey_plan (
    position integer primary key,
    area_id text not null,
    uncertainty_left real not null
);

create table _area_highlights (
    area_id text not null,
    featurizer text not null,
    position integer not null,
    feature text not null,
    words text,
    lift real not null,
    primary key (area_id, featurizer, position)
) without rowid;

create table _pair_matrices (
    -- Every pair's value, where the city is small and the feature would otherwise read all the posts again.
    feature text primary key,
    matrix blob not null  -- areas × areas little-endian floats, compressed with zlib
);

create trigger _pair_matrices_follow_posts after delete on _posts begin
    delete from _pair_matrices;
end;
