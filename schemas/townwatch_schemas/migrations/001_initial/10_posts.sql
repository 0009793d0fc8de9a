create table _posts (
    -- Rows are inserted and deleted, never updated: caches are keyed by seq, and triggers clear them.
    seq integer primary key autoincrement,
    id text not null unique,
    author integer not null,    -- pseudonym: a 64-bit hash
    created_at integer,         -- Unix seconds
    text text not null,
    lat real,
    lon real,
    is_repost integer not null default 0,
    source text not null default 'plain', -- the reader that recognised it
    place_box text,             -- JSON: [west, south, east, north]
    language text,
    author_location text,       -- as written in the profile
    reply_to text,              -- id of the post that it answers
    thread text,                -- id of the post that began the thread
    handle integer,             -- hash of the author's public name, to forget them by it
    repost_of integer,          -- hash of the id of the post whose text it repeats
    repost_author integer       -- pseudonym of that post's author
);

create table _barred_posts (
    -- Deleted or forgotten posts, never to be ingested again.
    hash integer primary key -- of the id
);

create table _barred_authors (
    -- Deleted or forgotten authors, never to be ingested again.
    hash integer primary key -- a pseudonym or a handle
);

create table _barred_locations (
    -- Authors who took the location off their older posts.
    author integer primary key,
    up_to integer not null -- the last id, as a number
);

create table _sampled_posts (
    -- The lowest keys among the posts that --located-only could not locate.
    key integer primary key, -- hash of the id
    seq integer unique       -- set if the post is here only as part of this sample
);
