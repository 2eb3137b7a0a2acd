ALTER TABLE incidents ADD COLUMN authenticated INTEGER NOT NULL DEFAULT 0;

-- Both hold Hadoop's own serialised forms. Whoever reads a key can make tokens.
CREATE TABLE token_keys (id INTEGER PRIMARY KEY, secret BLOB NOT NULL);
CREATE TABLE tokens (identifier BLOB PRIMARY KEY, renew_by BIGINT NOT NULL);
