-- An empty user, address or table matches any. The end is null until the override is ended, or is seen to have expired.
CREATE TABLE overrides (
    id TEXT PRIMARY KEY,
    action TEXT NOT NULL,
    user_name TEXT NOT NULL,
    address TEXT NOT NULL,
    table_name TEXT NOT NULL,
    reason TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    created_by TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    ended_at BIGINT,
    ended_by TEXT NOT NULL
);
CREATE INDEX overrides_by_end ON overrides (ended_at);

-- The name is that of a table or a database, or is empty. A rename or an exchange has a second one.
CREATE TABLE changes (
    id TEXT PRIMARY KEY,
    first_at BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    user_name TEXT NOT NULL,
    address TEXT NOT NULL,
    authenticated INTEGER NOT NULL,
    method TEXT NOT NULL,
    table_name TEXT NOT NULL,
    second_name TEXT NOT NULL,
    detail TEXT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT NOT NULL,
    calls BIGINT NOT NULL,
    partitions BIGINT NOT NULL
);
CREATE INDEX changes_by_time ON changes (last_at, id);
CREATE INDEX changes_by_user ON changes (user_name, last_at, id);

-- Failures that a chat message has told of, so that another guard or a restart does not repeat it.
CREATE TABLE notified_failures (subject TEXT PRIMARY KEY, notified_at BIGINT NOT NULL);

-- The callers of each guard of a fleet, as JSON.
CREATE TABLE guard_callers (guard TEXT PRIMARY KEY, stored_at BIGINT NOT NULL, content TEXT NOT NULL);
