create table _post_areas (
    seq integer not null,
    area_id text not null,
    method text not null,
    primary key (seq, area_id)
) without rowid;

create trigger _post_areas_follow_posts after delete on _posts begin
    delete from _post_areas where seq = old.seq;
end;
