DROP TABLE assets_fts;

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

INSERT INTO assets_fts (rowid, name, folder, tags) SELECT id, name || '/', upper(folder), upper(tags) FROM assets;
