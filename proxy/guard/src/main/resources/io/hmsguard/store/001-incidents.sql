CREATE TABLE format_versions (version INTEGER PRIMARY KEY);

-- Times are milliseconds since 1970. A size is a range, whose top is the largest BIGINT where it is open.
CREATE TABLE incidents (
    id TEXT PRIMARY KEY,
    first_seen BIGINT NOT NULL,
    last_seen BIGINT NOT NULL,
    calls BIGINT NOT NULL,
    table_name TEXT NOT NULL,
    user_name TEXT NOT NULL,
    address TEXT NOT NULL,
    rule TEXT NOT NULL,
    verdict TEXT NOT NULL,
    cause TEXT NOT NULL,
    method TEXT NOT NULL,
    unit TEXT NOT NULL,
    selection TEXT NOT NULL,
    at_least BIGINT NOT NULL,
    at_most BIGINT NOT NULL,
    size_limit BIGINT NOT NULL,
    partition_keys TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX incidents_by_time ON incidents (first_seen, id);
CREATE INDEX incidents_by_table ON incidents (table_name, first_seen, id);
CREATE INDEX incidents_by_user ON incidents (user_name, first_seen, id);
CREATE INDEX incidents_by_rule ON incidents (rule, first_seen, id);
CREATE INDEX incidents_by_verdict ON incidents (verdict, first_seen, id);

CREATE TABLE traffic (
    hour BIGINT NOT NULL,
    table_name TEXT NOT NULL,
    user_name TEXT NOT NULL,
    address TEXT NOT NULL,
    unit TEXT NOT NULL,
    served INTEGER NOT NULL,
    at_least BIGINT NOT NULL,
    at_most BIGINT NOT NULL,
    uncountable INTEGER NOT NULL,
    calls BIGINT NOT NULL,
    returned BIGINT NOT NULL,
    PRIMARY KEY (hour, table_name, user_name, address, unit, served, at_least, at_most, uncountable)
) WITHOUT ROWID;
CREATE INDEX traffic_by_table ON traffic (table_name, hour);

CREATE TABLE tallies (
    period TEXT NOT NULL,
    dimension TEXT NOT NULL,
    step BIGINT NOT NULL,
    name TEXT NOT NULL,
    verdict TEXT NOT NULL,
    calls BIGINT NOT NULL,
    incidents BIGINT NOT NULL,
    partitions BIGINT NOT NULL,
    PRIMARY KEY (period, dimension, step, name, verdict)
) WITHOUT ROWID;
