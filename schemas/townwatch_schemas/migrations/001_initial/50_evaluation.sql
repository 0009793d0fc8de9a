create table _evaluation (
    method text primary key,
    kind text not null,
    kendall_tau real not null,
    low real not null,
    high real not null,
    auc_erc real not null,
    auc_erc_random real not null,
    auc_erc_strict real not null
);

create table _evaluation_verdict (
    -- One row: what the latest evaluation was of, and whether the posts helped.
    measure text not null,
    holdout text not null,
    areas integer not null,
    posts_help integer not null,
    gain real,
    gain_low real,
    gain_high real,
    sentence text not null,
    warning text
);

create table _evaluation_curves (
    method text not null,
    metric text not null,
    tie real not null,
    value real,
    random_level real
);

create table _evaluation_predictions (
    method text not null,
    area_id text not null,
    survey real not null,
    score real not null,
    survey_percentile real not null,
    percentile real not null
);

create table _evaluation_bands (
    method text not null,
    variable text not null,
    band integer not null,
    band_from real not null,
    band_to real not null,
    areas integer not null,
    rank_error real not null,
    rank_bias real not null,
    error real,
    bias real
);

create table _evaluation_ablation (
    measure text not null,
    test text not null,
    method text not null,
    feature text not null,
    tau_with real not null,
    tau_without real not null,
    gain real not null,
    gain_low real not null,
    gain_high real not null,
    wilcoxon_p real
);

create table _evaluation_availability (
    measure text not null,
    method text not null,
    top_percent integer not null,
    areas integer not null,
    fewest_posts integer not null,
    kendall_tau real not null,
    low real not null,
    high real not null,
    auc_erc real not null
);

create table _evaluation_published (
    measure text not null,
    method text not null,
    areas integer not null,
    kendall_tau real not null,
    shuffled_tau real not null,
    auc_erc real not null,
    shuffled_auc_erc real not null,
    auc_erc_random real not null
);
