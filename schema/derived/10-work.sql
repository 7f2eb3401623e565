-- Work: stories, and the attempts at them.

-- A story is a task that is no part of another, no line of a checklist and no action item.
CREATE TEMP VIEW story AS
SELECT * FROM task WHERE coalesce(kind, '') NOT IN ('component', 'item', 'action');

-- An attempt with the totals of its runs. It lasts from its own start to its own end, or else as
-- long as its runs did. One run of unknown length leaves that unknown; timed_ms is then the least
-- that it lasted.
CREATE TEMP VIEW attempt_total AS
WITH timed AS (
    SELECT *, iif(time_basis = 'recorded' AND end_time_ms > time_ms,
                  end_time_ms - time_ms, NULL) AS own_ms
    FROM attempt
), totals AS (
    SELECT project, attempt,
           count(*) AS runs,
           count(duration_ms) AS timed_runs,
           sum(duration_ms) AS runs_ms,
           count(limit_hit) AS finished_runs,
           sum(limit_hit) AS limit_hits,
           max(turn_limit) AS turn_limit
    FROM run
    WHERE attempt NOT NULL
    GROUP BY project, attempt
)
SELECT a.*,
       coalesce(own_ms, iif(timed_runs = runs, runs_ms, NULL)) AS duration_ms,
       coalesce(own_ms, runs_ms) AS timed_ms,
       coalesce(runs, 0) AS runs,
       finished_runs, limit_hits, turn_limit
FROM timed AS a LEFT JOIN totals AS r ON (r.project, r.attempt) = (a.project, a.id);

-- What a thread was set to work on, and from when.
CREATE TEMP VIEW thread_assignment AS
SELECT project, thread, time_ms, attempt, task FROM run WHERE thread NOT NULL
UNION ALL
SELECT project, thread, time_ms, id, task FROM attempt WHERE thread NOT NULL;

-- An epic with the times of its last run. A merge forgets nothing, so one that was restarted still
-- has the end and the duration of the run before, which do not count. An end at midnight is a
-- bare date or a placeholder, and gives no length.
-- Some workflows' metrics only count their stories, and name none but those in trouble.
CREATE TEMP VIEW epic_record AS
SELECT *,
       iif(end_time_ms < start_ms, NULL, end_time_ms) AS end_ms,
       iif(end_time_ms < start_ms, NULL,
           coalesce(duration_ms, iif(ends_at_midnight, NULL, nullif(end_time_ms - start_ms, 0))))
           AS length_ms,
       workflow_version IS 'epic-execute' OR gate_status NOT NULL OR is_estimated NOT NULL
           AS has_counts_only
FROM (SELECT *, iif(time_basis IN ('commit', 'mtime'), NULL, time_ms) AS start_ms,
             time(end_time_ms / 1000, 'unixepoch', 'localtime') = '00:00:00' AS ends_at_midnight
      FROM epic);

-- A change that adds a task to a plan or, where `new` is null, takes it out. A file that keeps a
-- summary is no plan but a record of results, which names stories as they come up.
CREATE TEMP VIEW plan_edit AS
SELECT * FROM change
WHERE coalesce(fact_type, 'task') = 'task' AND field = 'id'
    AND coalesce(source_file, '') NOT IN (
        SELECT source_file FROM change
        WHERE field GLOB 'reported_*' AND source_file NOT NULL AND "commit" NOT NULL);

-- A task whose last such change took it out.
CREATE TEMP VIEW removed_task AS
SELECT project, fact AS id, coalesce(time_ms, 0) AS removed_ms FROM (
    SELECT project, fact, new, time_ms,
           max(printf('%020d %020d %d', time_ms, "order", new NOT NULL))
    FROM plan_edit WHERE project NOT NULL AND fact NOT NULL GROUP BY project, fact)
WHERE new IS NULL;

-- A merge forgets nothing, so only git history shows that a plan dropped a story. It was renamed if
-- the same commit added a story to its epic, or one with its title.
CREATE TEMP VIEW epic_story AS
WITH added AS (
    SELECT e.project, coalesce(e.time_ms, 0) AS added_ms, s.epic, s.title
    FROM plan_edit AS e JOIN story AS s ON (s.project, s.id) = (e.project, e.fact)
    WHERE new NOT NULL
)
SELECT *, CASE WHEN removed_ms IS NULL THEN false
    WHEN (project, removed_ms, epic) IN (SELECT project, added_ms, epic FROM added) THEN true
    WHEN (project, removed_ms, title) IN (SELECT project, added_ms, title FROM added) THEN true
    END AS was_renamed
FROM story LEFT JOIN removed_task USING (project, id);

-- Where a history begins that lacks its older commits, as that of a shallow clone does.
CREATE TEMP VIEW cut_history AS
SELECT project, min(time_ms) AS time_ms FROM "commit" GROUP BY project HAVING max(is_root) = 0;
