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
