create table _posts (
    -- Rows are inserted and deleted, never updated: caches are keyed by seq, and triggers clear them.
    seq integer primary key autoincrement,
    id text not null unique,
    author integer not null,    -- pseudonym: a 64-bit hash
    created_at integer,         -- Unix seconds
    text text not null,
    lat real,
    lon real,
    is_repost integer not null,
    source text not null,       -- the reader that recognised it
    place_box text,             -- JSON: [west, south, east, north]
    language text,
    author_location text,       -- as written in the profile
    reply_to text,              -- id of the post that it answers
    thread text                 -- id of the post that began the thread
);
