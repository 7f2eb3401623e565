-- Importers now read more from a file and derive some ids differently. So each file that still
-- exists is read again once, with its history.
UPDATE files SET signature = NULL, progress = NULL;
DELETE FROM history_marks;
