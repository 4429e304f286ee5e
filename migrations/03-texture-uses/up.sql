-- The edges that say what an image is used for. A user's rows are replaced whenever its edges are.
CREATE TABLE texture_uses (
    texture_id INTEGER NOT NULL,
    role       INTEGER NOT NULL, -- 0 colour, 1 data, 2 normal map, 3 addressed in pixels
    user_id    INTEGER NOT NULL,
    PRIMARY KEY (texture_id, role, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX idx_texture_use_user ON texture_uses (user_id);
