-- Plans: tasks as they were planned, and how the plans changed.

-- A task, a component or a line of a checklist, with what its attempts add up to.
--
-- A merge of facts forgets nothing, so what a later version of a checklist dropped is told by its
-- age: a comment that is older than its line, and, where git has no history of the file, a line that
-- is older than its list.
CREATE TEMP VIEW planned_task AS
WITH attempts AS (
    SELECT project, task,
           count(*) AS attempts,
           group_concat(DISTINCT coalesce(status, 'unknown')) AS attempt_statuses,
           iif(count(duration_ms) = count(*), total(duration_ms), NULL) AS attempts_ms
    FROM attempt_total
    WHERE task NOT NULL
    GROUP BY project, task
), lists AS (
    SELECT project, source_file, kind, max(observed_ms) AS observed_ms
    FROM task
    WHERE kind = 'item'
      AND source_file NOT IN (SELECT source_file FROM change WHERE source_file NOT NULL)
    GROUP BY project, source_file
)
SELECT t.*, a.attempt_statuses, a.attempts_ms,
       max(coalesce(a.attempts, 0), coalesce(test_attempts, 0),
           coalesce(review_iterations, 0)) AS tries,
       implementation_ms + coalesce(planner_ms, 0) + coalesce(testing_ms, 0)
           + coalesce(review_ms, 0) AS phases_ms,
       iif((t.id, t.observed_ms) IN (SELECT id, observed FROM task_facts
                                     WHERE observed_earlier LIKE '%"caveat"%'),
           NULL, caveat) AS current_caveat,
       iif(t.id GLOB 'item-*' AND parent IS NULL AND t.source_file NOT NULL,
           t.project || char(10) || list, NULL) AS list_key,
       t.id GLOB 'item-*' AND t.observed_ms < l.observed_ms AS is_gone
FROM task AS t
LEFT JOIN attempts AS a ON (a.project, a.task) = (t.project, t.id)
LEFT JOIN lists AS l ON (l.project, l.source_file, l.kind) = (t.project, t.source_file, t.kind)
WHERE t.kind IS NOT 'action';

-- A dated change of a task's status, or else an edit of its plan. An event that gives a task its
-- first status, and names no fact_type, adds the task.
CREATE TEMP VIEW plan_change AS
SELECT *, old NOT NULL OR fact_type NOT NULL AS is_of_status
FROM change
WHERE field = 'status' AND coalesce(fact_type, 'task') = 'task' AND time_ms NOT NULL
UNION ALL
SELECT *, false FROM plan_edit WHERE time_ms NOT NULL;
