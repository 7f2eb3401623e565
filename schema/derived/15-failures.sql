-- Failures: how each piece of work ended, and what that cost.

-- The end of each epic run, attempt and run, and the last word on each story and epic. `parent` is
-- the epic run of an attempt and the attempt of a run. An attempt that does not say why it failed
-- borrows from a failed run of its last round, and a story from its first failed chunk. A clean
-- epic's metrics count no failed story, and so speak for all of them. So does a run that ends with
-- every task completed, though it may have skipped those that were done outside it.
CREATE TEMP VIEW ending AS
WITH call AS (
    SELECT project, attempt, source_line, cause, coalesce(detail, failure_reason) AS reason,
           coalesce(outcome, iif(limit_hit, 'max_turns', NULL)) AS outcome,
           rank() OVER (PARTITION BY project, attempt ORDER BY coalesce(round, time_ms) DESC)
               AS from_end
    FROM run WHERE attempt NOT NULL
), last_error AS MATERIALIZED (
    SELECT project, attempt, cause, reason, outcome, min(source_line) FROM call
    WHERE from_end = 1 AND outcome IN ('max_turns', 'timeout', 'error', 'interrupted')
    GROUP BY 1, 2
), failed_chunk AS MATERIALIZED (
    SELECT project, task, failure_reason, min(id) FROM chunk
    WHERE NOT success AND failure_reason <> 'dependency_failed' GROUP BY 1, 2
)
SELECT project, id, time_ms, time_basis, "order", source_file, source_line, 'epic_run' AS kind,
       NULL AS task, epic, NULL AS parent, NULL AS thread, status, cause, detail,
       NULL AS cut_off, time_ms + duration_ms AS end_ms, duration_ms, NULL AS recovered_ms,
       1 AS is_unattended
FROM epic_run
UNION ALL
SELECT project, id, time_ms, time_basis, "order", source_file, source_line, 'clean_epic',
       NULL, epic, NULL, NULL, status, NULL, NULL, NULL, time_ms + duration_ms, NULL, NULL, 1
FROM epic_run WHERE status = 'completed' AND tasks_completed = tasks_total
UNION ALL
SELECT a.project, id, time_ms, time_basis, "order", source_file, source_line, 'attempt',
       task, epic, epic_run, thread, status,
       coalesce(a.cause, iif(status NOT NULL, e.cause, NULL)),
       coalesce(detail, iif(a.cause IS NULL, reason, NULL)),
       iif(timed_out, 'timeout', iif(status NOT NULL, outcome, NULL)), end_time_ms, timed_ms, NULL, 1
FROM attempt_total AS a LEFT JOIN last_error AS e ON (e.project, e.attempt) = (a.project, a.id)
UNION ALL
SELECT r.project, r.id, r.time_ms, r.time_basis, r."order", r.source_file, r.source_line, 'run',
       task, NULL, attempt, thread, outcome, cause, coalesce(detail, failure_reason),
       NULL, r.time_ms + duration_ms, duration_ms, lost_ms,
       coalesce(t.origin = 'headless', t.agent IS NULL AND r.path IS NOT 'interactive')
FROM run AS r LEFT JOIN thread AS t ON t.id = r.thread
UNION ALL
SELECT s.project, id, time_ms, time_basis, "order", source_file, source_line, 'story',
       id, epic, NULL, NULL, status, NULL, coalesce(s.failure_reason, c.failure_reason),
       NULL, end_time_ms, coalesce(duration_ms, implementation_ms), NULL, 1
FROM story AS s LEFT JOIN failed_chunk AS c ON (c.project, c.task) = (s.project, s.id)
WHERE status NOT NULL
UNION ALL
SELECT project, id, time_ms, time_basis, "order", source_file, source_line,
       iif(has_counts_only AND reported_failed = 0, 'clean_epic', 'epic'),
       NULL, id, NULL, NULL, status, NULL, NULL, NULL, end_ms, NULL, NULL, 1
FROM epic_record WHERE status NOT NULL;

-- What the runs cost that may belong to a failure: as reported, or else by their tokens or the
-- requests that their thread made meanwhile.
CREATE TEMP VIEW run_cost AS
WITH wanted AS MATERIALIZED (
    SELECT project, id, attempt, thread, time_ms, duration_ms, cost_usd FROM run
    WHERE attempt NOT NULL OR outcome IS NOT 'success'
), spent AS MATERIALIZED (
    SELECT kind, id, thread, time_ms, cost_usd FROM spending
    WHERE kind = 'run' OR thread IN (SELECT thread FROM wanted WHERE cost_usd IS NULL)
)
SELECT project, id, attempt, cost_usd FROM wanted WHERE cost_usd NOT NULL
UNION ALL
SELECT project, w.id, attempt, s.cost_usd
FROM wanted AS w JOIN spent AS s ON s.id = w.id AND s.kind = 'run' WHERE w.cost_usd IS NULL
UNION ALL
SELECT project, w.id, attempt, s.cost_usd
FROM wanted AS w JOIN spent AS s ON s.thread = w.thread AND s.kind = 'request'
WHERE w.cost_usd IS NULL AND s.time_ms BETWEEN w.time_ms AND w.time_ms + w.duration_ms;

-- When a project was at work. An mtime only tells when a file was copied.
CREATE TEMP VIEW activity AS
SELECT project, time_ms FROM (
    SELECT project, time_ms, time_basis FROM run
    UNION ALL SELECT project, time_ms, time_basis FROM attempt
    UNION ALL SELECT project, time_ms, time_basis FROM epic_run
    UNION ALL SELECT project, time_ms, time_basis FROM task
    UNION ALL SELECT project, time_ms, time_basis FROM review
    UNION ALL SELECT project, time_ms, time_basis FROM test_run
    UNION ALL SELECT project, time_ms, time_basis FROM "commit")
WHERE time_basis IS NOT 'mtime';
