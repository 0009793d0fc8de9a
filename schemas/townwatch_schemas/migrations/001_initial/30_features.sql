create table _token_blocks (
    -- The tokens of a run of posts. Each blob is an Arrow IPC table.
    last_seq integer primary key,
    first_seq integer not null,
    posts blob not null,      -- a row per post: seq, key, author, created_at, is_repost, fingerprint, length
    vocabulary blob not null, -- the block's distinct tokens
    tokens blob not null      -- positions in the vocabulary, post after post
);

create trigger _token_blocks_follow_posts after delete on _posts begin
    delete from _token_blocks
    where last_seq = (select min(last_seq) from _token_blocks where last_seq >= old.seq) and first_seq <= old.seq;
end;

create table _feature_names (
    featurizer text not null,
    position integer not null,
    name text not null,
    top_words text,           -- for a topic
    primary key (featurizer, position)
) without rowid;

create table _area_features (
    -- A row for each area with posts.
    featurizer text not null,
    area_id text not null,
    vector text not null,     -- JSON: a value for each feature, by position
    primary key (featurizer, area_id)
);

create table _area_activity (
    -- How much text each area's features rest on, without reposts and repeats.
    area_id text primary key,
    posts integer not null,
    authors integer not null
);
