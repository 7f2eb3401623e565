-- Importers now read more from a file and derive some ids differently. So each file that still
-- exists is read again once, with its history.
UPDATE files SET signature = NULL, progress = NULL;
DELETE FROM history_marks;

-- The repositories that were imported from, so that each stays one project: see repositories.h.
CREATE TABLE repositories (
    place TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    origin TEXT,
    root TEXT
) WITHOUT ROWID;
