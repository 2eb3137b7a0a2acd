-- Where each partition of a watched table lies. The folder is written as in "folders", and is null if it cannot be
-- watched. The server is empty for a folder that is watched as part of the table's own.
CREATE TABLE partitions (
    table_name TEXT NOT NULL,
    partition_values TEXT NOT NULL,
    canonical_values TEXT,
    folder TEXT,
    server TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    PRIMARY KEY (table_name, partition_values)
);
CREATE INDEX partitions_by_folder ON partitions (folder, table_name);
CREATE INDEX partitions_padded ON partitions (table_name, canonical_values) WHERE canonical_values IS NOT NULL;
CREATE INDEX partitions_outside ON partitions (table_name, server, found_at) WHERE server <> '';

-- Partitions that were written through a guard, and have yet to be read again.
CREATE TABLE written_partitions (
    table_name TEXT NOT NULL,
    partition_values TEXT NOT NULL,
    PRIMARY KEY (table_name, partition_values)
);

CREATE INDEX folders_in_use ON folders (table_name) WHERE in_use <> '';

-- The path of a folder outside its table's location is a URL. A poll asks for the newest of one kind.
DROP INDEX folders_by_time;
CREATE INDEX folders_inside ON folders (table_name, subfolders, modified) WHERE path NOT LIKE '%://%';
CREATE INDEX folders_outside ON folders (table_name, subfolders, modified) WHERE path LIKE '%://%';
