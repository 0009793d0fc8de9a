create table _trend_scores (
    -- The latest run of tw trend. A trial is one window with one set of features; trial 0 is the chosen one.
    trial integer not null,
    dataset text not null,
    classifier text not null,
    features text not null,
    window_days integer not null,
    type text not null,
    lag integer not null,
    test_days integer not null,
    macro_f1 real not null,
    baseline_f1 real not null,
    majority_f1 real not null,
    weekday_f1 real not null,
    mean_reversion_f1 real not null,
    gain_low real not null,
    gain_high real not null,
    q_value real not null,
    posts_help integer not null,
    brier real,
    coverage real,
    primary key (trial, type, lag)
) without rowid;

create table _backtests (
    -- The test days of trial 0.
    type text not null,
    lag integer not null,
    day text not null,
    actual_up integer not null,
    predicted_up integer not null,
    probability_up real,
    actual real not null,
    expected real,
    low real,
    high real,
    no_posts integer not null,  -- what each baseline predicted
    majority integer not null,
    weekday integer not null,
    mean_reversion integer not null,
    primary key (type, lag, day)
) without rowid;

create table _trend_forecasts (
    -- What trial 0 forecasts from the last whole day.
    dataset text not null,
    type text not null,
    made_on text not null,
    lag integer not null,
    first_day text not null,
    day text not null,
    probability_up real not null,
    expected real,
    low real,
    high real,
    primary key (type, lag)
) without rowid;

create table _trend_topics (
    featurizer text not null,
    topic text not null,
    appeared text not null,
    top_words text not null,
    primary key (featurizer, topic)
) without rowid;

create trigger _trend_topics_follow_posts after delete on _posts begin
    delete from _trend_topics;
end;

create table _outlooks (
    -- Every outlook that was issued or replayed.
    dataset text not null,
    made_on text not null,
    replay integer not null,
    delay integer not null,
    type text not null,
    area_id text not null,     -- empty for the whole city
    lag integer not null,
    first_day text not null,
    day text not null,
    expected real not null,
    low real not null,
    high real not null,
    normal real not null,
    probability_up real not null,
    verdict text not null,
    actual real,               -- filled in once the counts arrive
    latest integer not null,   -- made by the latest run
    primary key (dataset, made_on, replay, delay, type, area_id, lag)
) without rowid;

create index _outlooks_by_week on _outlooks (dataset, type, day, area_id);

create table _outlook_scores (
    -- The backtest of the latest outlook.
    scope text not null,
    type text not null,
    lag integer not null,
    forecasts integer not null,
    error real not null,
    last_year_error real,
    last_four_error real,
    coverage real not null,
    primary key (scope, type, lag)
) without rowid;
