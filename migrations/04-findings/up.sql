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
