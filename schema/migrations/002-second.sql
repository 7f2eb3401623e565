-- Importers now read more from a file and derive some ids differently. So each file that still
-- exists is read again once, with its history.
-- The signature 1 says so: see files.h. A JUnit report's progress says which run it belongs to, and stays.
UPDATE files SET signature = iif(format = 'junit' OR signature IS NULL, NULL, 1), progress = iif(format = 'junit', progress, NULL);
DELETE FROM history_marks;

-- Components and the items of like-named checklists have longer ids now, and so have their changes.
-- An old change stays until history tells it again, since its repository may be gone.
CREATE TABLE outdated_changes (
    "commit" INTEGER NOT NULL,
    hash INTEGER NOT NULL,
    PRIMARY KEY ("commit", hash)
) WITHOUT ROWID;

INSERT INTO outdated_changes
SELECT c."commit", c.hash
FROM change_facts AS c JOIN task_facts AS t ON t.project = c.project AND t.id = c.fact
WHERE c."commit" NOT NULL
    AND (t.kind = (SELECT key FROM names WHERE name = 'component') OR t.id GLOB 'item-*');

CREATE TRIGGER change_told_again AFTER INSERT ON change_facts
WHEN NEW."commit" IN (SELECT "commit" FROM outdated_changes)
BEGIN
    DELETE FROM change_facts
    WHERE hash IN (SELECT hash FROM outdated_changes WHERE "commit" = NEW."commit")
        AND (project, source_file, field) = (NEW.project, NEW.source_file, NEW.field)
        AND (substr(NEW.fact, -length(fact) - 1) = '/' || fact OR instr(NEW.fact, fact || '.') = 1);
END;

-- The repositories that were imported from, so that each stays one project: see repositories.h.
CREATE TABLE repositories (
    place TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    origin TEXT,
    root TEXT,
    former_name TEXT
) WITHOUT ROWID;

-- Requests, runs and subagents name their thread.
CREATE INDEX threads_by_id ON thread_facts (id);

-- The nightly job has a baseline of its own.
INSERT INTO sightings
SELECT 'nightly:' || id, analyzer, project, first_seen_ms, last_seen_ms, gate_severity
FROM sightings WHERE gate_severity NOT NULL AND EXISTS (SELECT 1 FROM nights);
