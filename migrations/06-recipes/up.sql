-- How the recipes of imports begin: the handler and settings, which thousands of them share.
CREATE TABLE recipes (
    id    INTEGER PRIMARY KEY,
    start BLOB NOT NULL UNIQUE
) STRICT;

-- Where it is set, `recipe` holds only what follows that start.
ALTER TABLE imports ADD COLUMN recipe_id INTEGER;
