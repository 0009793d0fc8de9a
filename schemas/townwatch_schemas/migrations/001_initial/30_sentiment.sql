create table _sentiment_blocks (
    -- A tool's scores for 64 posts in a row: many times quicker to write and read than a row for each post.
    block integer not null,  -- (seq - 1) / 64
    tool text not null,
    scores text not null,    -- JSON: a number or null at (seq - 1) % 64. Only the last block may be short.
    primary key (block, tool)
) without rowid;

create trigger _sentiment_blocks_follow_posts after delete on _posts begin
    update _sentiment_blocks set scores = json_replace(scores, '$[' || ((old.seq - 1) % 64) || ']', null)
    where block = (old.seq - 1) / 64;
end;

create table _lexicons (
    -- Word lists, and the weights of a classifier, from tw lexicon add.
    name text primary key,
    entries integer not null,
    content text not null     -- JSON, in the form that its tool reads
);
