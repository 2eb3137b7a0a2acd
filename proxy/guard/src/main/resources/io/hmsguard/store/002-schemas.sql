-- table_created is the metastore's own time, in seconds, or 0 where it is not known yet.
CREATE TABLE schema_versions (
    table_name TEXT NOT NULL,
    version INTEGER NOT NULL,
    table_created BIGINT NOT NULL,
    seen_at BIGINT NOT NULL,
    origin TEXT NOT NULL,
    source TEXT NOT NULL,
    user_name TEXT NOT NULL,
    problem TEXT NOT NULL,
    schema_json TEXT NOT NULL,
    PRIMARY KEY (table_name, version)
);
