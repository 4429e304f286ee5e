-- The paths that moved assets have left, where something named them by path.
CREATE TABLE former_paths (
    path TEXT PRIMARY KEY,
    guid BLOB NOT NULL
) STRICT, WITHOUT ROWID;
