-- Work: stories, and the attempts at them.

-- A story is a task that is no part of another, no line of a checklist and no action item.
CREATE TEMP VIEW story AS
SELECT * FROM task WHERE coalesce(kind, '') NOT IN ('component', 'item', 'action');
