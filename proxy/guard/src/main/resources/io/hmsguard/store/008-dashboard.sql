-- The schema URL that each table was last seen with, so that a restarted guard goes on checking its file. The URL is
-- empty for a table with none below the roots.
CREATE TABLE schema_tables (
    table_name TEXT PRIMARY KEY,
    table_created BIGINT NOT NULL,
    url TEXT NOT NULL,
    dropped INTEGER NOT NULL
);
INSERT INTO schema_tables
    SELECT table_name, table_created, CASE WHEN source LIKE 'a %' THEN '' ELSE source END, 0 FROM schema_versions v
    WHERE version = (SELECT max(version) FROM schema_versions WHERE table_name = v.table_name);
CREATE INDEX schema_versions_by_source ON schema_versions (source, seen_at);

ALTER TABLE outbox ADD COLUMN cause TEXT NOT NULL DEFAULT '';
ALTER TABLE statements ADD COLUMN cause TEXT NOT NULL DEFAULT '';
ALTER TABLE statements ADD COLUMN attempts INTEGER NOT NULL DEFAULT 1;
CREATE INDEX statements_by_table ON statements (table_name, id);

CREATE TABLE added_partitions (table_name TEXT NOT NULL, folder TEXT NOT NULL, added_at BIGINT NOT NULL);
CREATE INDEX added_partitions_by_time ON added_partitions (added_at);

-- The last hour of "traffic", by the minute. Its first column holds the minute.
CREATE TABLE recent_traffic (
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

-- Browser sessions that were signed out, until they would have expired.
CREATE TABLE ended_sessions (id TEXT PRIMARY KEY, expires_at BIGINT NOT NULL);
