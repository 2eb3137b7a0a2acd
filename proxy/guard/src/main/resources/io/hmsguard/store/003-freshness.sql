-- Times are milliseconds since 1970, and 0 for never. Paths are relative to the table's location.
CREATE TABLE watched_tables (
    table_name TEXT PRIMARY KEY,
    table_identity TEXT NOT NULL,
    shape TEXT NOT NULL,
    schema_print TEXT NOT NULL,
    since BIGINT NOT NULL,
    swept_at BIGINT NOT NULL,
    last_roll BIGINT NOT NULL
);

CREATE TABLE marks (name TEXT PRIMARY KEY, position BIGINT NOT NULL);

CREATE TABLE notices (
    table_name TEXT NOT NULL,
    folder TEXT NOT NULL,
    file TEXT NOT NULL,
    noticed_at BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    PRIMARY KEY (table_name, folder)
);

CREATE TABLE folders (
    table_name TEXT NOT NULL,
    path TEXT NOT NULL,
    parent TEXT NOT NULL,
    listed_at BIGINT NOT NULL,
    modified BIGINT NOT NULL,
    settled INTEGER NOT NULL,
    subfolders INTEGER NOT NULL,
    file_keys BLOB,
    signature BIGINT NOT NULL,
    active_at BIGINT NOT NULL,
    rolled_at BIGINT NOT NULL,
    pending INTEGER NOT NULL,
    pending_since BIGINT NOT NULL,
    in_use TEXT NOT NULL,
    in_use_since BIGINT NOT NULL,
    empty_file TEXT NOT NULL,
    PRIMARY KEY (table_name, path)
);
CREATE INDEX folders_by_parent ON folders (table_name, parent);
CREATE INDEX folders_by_activity ON folders (table_name, active_at);
CREATE INDEX folders_by_time ON folders (table_name, subfolders, modified);
CREATE INDEX folders_pending ON folders (table_name, pending_since) WHERE pending > 0;

CREATE TABLE outbox (
    table_name TEXT NOT NULL,
    kind TEXT NOT NULL,
    partition_values TEXT NOT NULL,
    not_before BIGINT NOT NULL,
    noticed_at BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    PRIMARY KEY (table_name, kind, partition_values, not_before)
);

CREATE TABLE statements (
    id INTEGER PRIMARY KEY,
    table_name TEXT NOT NULL,
    sent_at BIGINT NOT NULL,
    sql_text TEXT NOT NULL,
    millis BIGINT NOT NULL,
    result TEXT NOT NULL,
    error TEXT NOT NULL
);
