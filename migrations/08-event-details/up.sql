-- An event says which variant was imported, and why an import failed.
ALTER TABLE events RENAME TO old_events;
CREATE TABLE events (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL,
    guid       BLOB,
    path       TEXT,
    old_path   TEXT,
    dependents BLOB, -- 16 bytes for each GUID
    variant    TEXT, -- of an import; NULL for the default one
    message    TEXT  -- why an import failed
) STRICT;
INSERT INTO events SELECT *, NULL, NULL FROM old_events;
DROP TABLE old_events;
