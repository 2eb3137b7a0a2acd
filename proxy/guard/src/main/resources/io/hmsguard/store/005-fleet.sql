-- Each change to a token gets the next number, by which other guards find it. A cancelled token stays until it would
-- have expired, so that a guard that was cut off still learns of it.
ALTER TABLE tokens ADD COLUMN change_number BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD COLUMN cancelled INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tokens_by_change ON tokens (change_number);

CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);

-- Tables written through a guard that is not the watcher, which the watcher has yet to read again.
CREATE TABLE written_tables (table_name TEXT PRIMARY KEY, written_at BIGINT NOT NULL);

-- One row: what the watcher tells the other guards, as JSON.
CREATE TABLE bulletin (content TEXT NOT NULL);
