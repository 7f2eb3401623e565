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
           max(turn_limit) AS turn_limit,
           sum(outcome = 'error') AS errors,
           iif(count(DISTINCT failure_reason) = 1, max(failure_reason), NULL) AS only_error
    FROM run
    WHERE attempt NOT NULL
    GROUP BY project, attempt
)
SELECT a.*,
       coalesce(own_ms, iif(timed_runs = runs, runs_ms, NULL)) AS duration_ms,
       coalesce(own_ms, runs_ms) AS timed_ms,
       coalesce(runs, 0) AS runs,
       finished_runs, limit_hits, turn_limit, errors, only_error
FROM timed AS a LEFT JOIN totals AS r ON (r.project, r.attempt) = (a.project, a.id);
