-- The catalog as the migrations leave it. They are the truth, and a test keeps this file equal to them.

-- Facts about the catalog as a whole: `configuration`, `asset_count`, `generation`, `imports_stamp`.
CREATE TABLE meta (
    key   TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT, WITHOUT ROWID;

-- One blob of names and stamps per folder, so that a pass with no change visits no asset row.
CREATE TABLE directories (
    path    TEXT PRIMARY KEY,
    listing BLOB NOT NULL
) STRICT;

CREATE TABLE assets (
    id         INTEGER PRIMARY KEY,
    guid       BLOB NOT NULL,
    path       TEXT NOT NULL,
    path_key   INTEGER NOT NULL, -- hash of the folded path: look-ups that ignore case and Unicode form
    name       TEXT NOT NULL,    -- the folded file name
    folder     TEXT NOT NULL,    -- the folded folder, without a slash at the end
    tags       TEXT NOT NULL,    -- the folded labels, each between two line feeds
    type       TEXT NOT NULL,
    handler    TEXT NOT NULL,
    size       INTEGER NOT NULL,
    hash       BLOB NOT NULL,
    labels     TEXT,             -- JSON array
    properties TEXT,             -- JSON object of numbers
    spelling   TEXT              -- a Godot id as written, where that is not its usual spelling
) STRICT;
CREATE UNIQUE INDEX idx_asset_guid ON assets (guid);
CREATE UNIQUE INDEX idx_asset_path ON assets (path);
CREATE INDEX idx_asset_path_key ON assets (path_key);
CREATE INDEX idx_asset_name ON assets (name);
CREATE INDEX idx_asset_tags ON assets (tags) WHERE tags <> '';
CREATE INDEX idx_asset_content ON assets (size, hash);

-- What only the diff pass needs, kept apart so that searches scan narrow rows.
CREATE TABLE asset_details (
    id             INTEGER PRIMARY KEY,
    identity       INTEGER NOT NULL, -- 0 saved, 1 derived, 2 unsaved, 3 withheld, 4 provisional, 5 contested
    claimed_guid   BLOB,             -- the GUID in its sidecar, where that is not the one it has
    copied_from    BLOB,             -- the GUID that its sidecar held when it appeared as a copy
    sidecar_format INTEGER,
    sidecar        BLOB,             -- the last readable sidecar, to restore it from
    settings_hash  BLOB,
    scan_key       INTEGER NOT NULL,
    scan           BLOB
) STRICT;
CREATE INDEX idx_details_unsettled ON asset_details (identity) WHERE identity > 1;
CREATE INDEX idx_details_copied ON asset_details (copied_from) WHERE copied_from IS NOT NULL;

-- Parts of an asset. A row without a kind is an alias: another GUID for the whole asset.
CREATE TABLE sub_assets (
    asset_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    guid     BLOB NOT NULL,
    kind     TEXT,
    name     TEXT NOT NULL,
    PRIMARY KEY (asset_id, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_sub_asset_guid ON sub_assets (guid);

-- A target has no foreign key: a reference may dangle, and heals when its target arrives.
CREATE TABLE dependencies (
    from_id    INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    to_id      INTEGER,
    kind       TEXT NOT NULL,    -- `input` or `reference`
    by_guid    INTEGER NOT NULL, -- 1 if the GUID led to the target, 0 if a path did
    in_sidecar INTEGER NOT NULL,
    line       INTEGER,
    file_id    INTEGER,          -- Unity's fileID
    written    TEXT,             -- set only where the reference dangles or has the wrong case
    to_guid    BLOB,             -- the GUID that a dangling reference names
    to_path    TEXT,             -- the project path that a dangling reference names
    PRIMARY KEY (from_id, position)
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_dep_reverse ON dependencies (to_id, kind);
CREATE INDEX idx_dep_flawed ON dependencies (from_id) WHERE written IS NOT NULL;

-- Whom to link again (purpose 0) or key again (purpose 1) when a path or GUID with this hash changes.
CREATE TABLE waits (
    key      INTEGER NOT NULL,
    purpose  INTEGER NOT NULL,
    asset_id INTEGER NOT NULL,
    PRIMARY KEY (key, purpose, asset_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_waits_asset ON waits (asset_id, purpose);

-- Trigrams of paths and labels. Folded means lower case and NFC, so queries must be folded too.
-- It keeps no positions, which halves the time to build it: ask for all of a word's trigrams.
-- Folders and labels have their ASCII letters in upper case, which tells them from names. A name
-- ends in a slash, so that any two letters of it begin a trigram.
CREATE VIRTUAL TABLE assets_fts USING fts5 (
    name, folder, tags,
    content = '', columnsize = 0, detail = none, tokenize = 'trigram case_sensitive 1'
);
-- A first index is then written in one piece, with nothing to merge.
INSERT INTO assets_fts (assets_fts, rank) VALUES ('hashsize', 33554432);
CREATE VIRTUAL TABLE assets_trigrams USING fts5vocab (assets_fts, instance);

-- An import is stale when its wanted key is not its done key. There is no job queue.
CREATE TABLE imports (
    asset_id    INTEGER NOT NULL,
    variant     TEXT NOT NULL,    -- empty for the default variant
    base_key    BLOB NOT NULL,
    wanted_key  BLOB NOT NULL,
    done_key    BLOB,
    outcome     INTEGER NOT NULL, -- 0 none yet, 1 cooked, 2 failed, 3 unsupported, 4 blocked, 5 to retry
    cost        INTEGER NOT NULL, -- the memory a cook needs, which also stands for its length
    shared_with INTEGER,          -- hash of the address of the team cache that has the artifact
    message     TEXT,
    reason      TEXT,
    duration_ms INTEGER,
    imported_at INTEGER,          -- seconds since 1970
    recipe      BLOB,             -- of the last attempt
    inputs      BLOB,             -- of the last attempt
    PRIMARY KEY (asset_id, variant)
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_import_stale ON imports (variant) WHERE wanted_key IS NOT done_key;
CREATE INDEX idx_import_failed ON imports (outcome) WHERE outcome > 1;

-- How the recipes of imports begin: the handler and settings, which thousands of them share.
CREATE TABLE recipes (
    id    INTEGER PRIMARY KEY,
    start BLOB NOT NULL UNIQUE
) STRICT;

-- Where it is set, `recipe` holds only what follows that start.
ALTER TABLE imports ADD COLUMN recipe_id INTEGER;

-- The references and sub-assets that only an asset's cook could find, as its last attempt left them.
CREATE TABLE findings (
    asset_id     INTEGER NOT NULL,
    variant      TEXT NOT NULL,
    findings     BLOB NOT NULL,
    has_warnings INTEGER NOT NULL,
    is_applied   INTEGER NOT NULL, -- 0 until a pass has made edges and sub-assets of them
    PRIMARY KEY (asset_id, variant)
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_findings_waiting ON findings (asset_id) WHERE NOT is_applied;
CREATE INDEX idx_findings_warned ON findings (asset_id) WHERE has_warnings;

-- Files outside the catalog that cooks read, such as ignored includes. Each pass looks at them.
CREATE TABLE outside_inputs (
    path  TEXT PRIMARY KEY,
    stamp INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Problems found while reading. Those of references and imports are derived from their own rows.
CREATE TABLE problems (
    owner   TEXT NOT NULL, -- the asset path, or the folder and a slash, whose next reading replaces them
    path    TEXT NOT NULL,
    line    INTEGER,
    code    TEXT NOT NULL,
    message TEXT NOT NULL
) STRICT;
CREATE INDEX idx_problem_owner ON problems (owner);
CREATE INDEX idx_problem_code ON problems (code);

-- Sidecars without a file, by the path that the file would have.
CREATE TABLE orphans (
    path           TEXT PRIMARY KEY,
    guid           BLOB NOT NULL,
    sidecar_format INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_orphan_guid ON orphans (guid);

CREATE TABLE tombstones (
    guid           BLOB PRIMARY KEY,
    path           TEXT NOT NULL,
    path_key       INTEGER NOT NULL,
    size           INTEGER NOT NULL,
    hash           BLOB NOT NULL,
    sidecar_format INTEGER,
    sidecar        BLOB,
    part           TEXT, -- for a sub-asset, its kind and name; `path` is then its parent's
    removed_at     INTEGER NOT NULL
) STRICT;
CREATE INDEX idx_tombstone_hash ON tombstones (hash);
CREATE INDEX idx_tombstone_path_key ON tombstones (path_key);

-- The paths that moved assets have left, where something named them by path.
CREATE TABLE former_paths (
    path TEXT PRIMARY KEY,
    guid BLOB NOT NULL
) STRICT, WITHOUT ROWID;

-- The edges that say what an image is used for. A user's rows are replaced whenever its edges are.
CREATE TABLE texture_uses (
    texture_id INTEGER NOT NULL,
    role       INTEGER NOT NULL, -- 0 colour, 1 data, 2 normal map, 3 addressed in pixels
    user_id    INTEGER NOT NULL,
    PRIMARY KEY (texture_id, role, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_texture_use_user ON texture_uses (user_id);

-- What passes guessed about identity, so that a later pass can take it back. It is history, as tombstones are.
CREATE TABLE guesses (
    guid         BLOB NOT NULL,
    path         TEXT NOT NULL,    -- where the guess put that GUID
    kind         INTEGER NOT NULL, -- 0 moved, 1 restored, 2 renumbered, 3 minted, 4 removed, 5 and 6 doubts
    origin       TEXT,             -- moved: the path that the sidecar was taken from
    other_guid   BLOB,             -- minted: the GUID that the file had before; a doubt: the GUID that it may deserve
    last_id      INTEGER,          -- minted: the newest asset that was there before it
    sidecar_hash BLOB,             -- of the sidecar as it was written; null until then
    made_at      INTEGER NOT NULL  -- seconds since 1970
) STRICT;
CREATE INDEX idx_guess_guid ON guesses (guid);
CREATE INDEX idx_guess_origin ON guesses (origin) WHERE origin IS NOT NULL;
CREATE INDEX idx_guess_other ON guesses (other_guid) WHERE other_guid IS NOT NULL;
CREATE INDEX idx_guess_doubt ON guesses (kind) WHERE kind >= 5;
CREATE INDEX idx_guess_age ON guesses (made_at);

CREATE TABLE events (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL,
    guid       BLOB,
    path       TEXT,
    old_path   TEXT,
    dependents BLOB -- 16 bytes for each GUID
) STRICT;

-- The views below are for other tools, and stay as they are across releases.

CREATE VIEW v_assets AS
SELECT lower(printf('%s-%s-%s-%s-%s', hex(substr(a.guid, 1, 4)), hex(substr(a.guid, 5, 2)),
           hex(substr(a.guid, 7, 2)), hex(substr(a.guid, 9, 2)), hex(substr(a.guid, 11)))) AS guid,
       a.path,
       a.type,
       a.handler,
       a.size,
       lower(hex(a.hash)) AS content_hash,
       nullif(lower(hex(d.settings_hash)), '') AS settings_hash,
       coalesce(a.labels, '[]') AS labels,
       coalesce(a.properties, '{}') AS properties,
       i.imported_at
FROM assets a
JOIN asset_details d ON d.id = a.id
LEFT JOIN imports i ON i.asset_id = a.id AND i.variant = '';

CREATE VIEW v_edges AS
SELECT DISTINCT
       lower(printf('%s-%s-%s-%s-%s', hex(substr(f.guid, 1, 4)), hex(substr(f.guid, 5, 2)),
           hex(substr(f.guid, 7, 2)), hex(substr(f.guid, 9, 2)), hex(substr(f.guid, 11)))) AS from_guid,
       lower(printf('%s-%s-%s-%s-%s', hex(substr(t.guid, 1, 4)), hex(substr(t.guid, 5, 2)),
           hex(substr(t.guid, 7, 2)), hex(substr(t.guid, 9, 2)), hex(substr(t.guid, 11)))) AS to_guid,
       f.path AS from_path,
       t.path AS to_path,
       e.kind
FROM dependencies e
JOIN assets f ON f.id = e.from_id
JOIN assets t ON t.id = e.to_id;
