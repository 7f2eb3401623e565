-- Runs, as turn and time limits see them.

-- A limited run is one that a turn limit can apply to, with the attempt that it was a round of.
-- Codex has no such limit, and neither has a chat, unless the run says that it hit one.
CREATE TEMP VIEW limited_run AS
SELECT r.project, r.id, r.time_ms, r.time_basis, r."order", r.source_file, r.source_line,
       coalesce(r.role, t.agent_type) AS role,
       r.path, r.model, r.task, r."commit", r.outcome,
       r.outcome = 'error' AND coalesce(r.failure_reason, 'no_report') = 'no_report'
           AS may_lack_turns,
       t.agent IS NOT NULL AS is_from_transcript,
       -- Turns in another unit than the limit say nothing of it, and a limit of 0 is none.
       iif(r.turns_basis = 'other_unit', NULL, r.turns) AS used,
       coalesce(r.turns_basis, 'exact') = 'exact' AS is_exact,
       nullif(r.turn_limit, 0) AS allowed,
       r.limit_hit AS hit, r.duration_ms, r.cost_usd,
       (t.agent NOT NULL AND r.limit_hit AND r.hit_basis = 'inferred') IS 1 AS is_hit_inferred,
       nullif(ifnull(r.input_tokens, 0) + ifnull(r.cache_creation_tokens, 0)
              + ifnull(r.cache_read_tokens, 0) + ifnull(r.output_tokens, 0), 0) AS tokens,
       a.epic, a.round_limit AS outer_limit,
       a.status AS attempt_status, a.source_file AS attempt_file, a.source_line AS attempt_line
FROM run AS r
LEFT JOIN attempt AS a ON a.id = r.attempt AND a.project = r.project
LEFT JOIN thread AS t ON t.id = r.thread
WHERE r.limit_hit OR t.agent IS NULL OR (t.agent != 'codex' AND r.path IS NOT 'interactive');

-- The same columns for what a time limit can apply to, in seconds: a run outside a chat, or a
-- task's whole attempt. A timeout tells its limit by its duration, give or take the time to stop
-- it. One that came well before the limit was another limit's doing.
CREATE TEMP VIEW timed_run AS
WITH work AS (
    SELECT r.project, r.id, r.time_ms, r.time_basis, r."order", r.source_file, r.source_line,
           coalesce(r.role, t.agent_type) AS role, r.path, r.model, r.task, r."commit",
           iif(r.cause = 'timeout', 'timeout', r.outcome) AS outcome,
           r.duration_ms, r.time_limit_ms, r.cost_usd, a.epic, a.status AS attempt_status
    FROM run AS r
    LEFT JOIN attempt AS a ON a.id = r.attempt AND a.project = r.project
    LEFT JOIN thread AS t ON t.id = r.thread
    WHERE r.path IS NOT 'interactive'
        AND EXISTS (SELECT 1 FROM run WHERE time_limit_ms > 0 OR 'timeout' IN (outcome, cause))
    UNION ALL
    SELECT project, id, time_ms, time_basis, "order", source_file, source_line,
           'whole-task', NULL, NULL, task, NULL,
           CASE WHEN timed_out THEN 'timeout' WHEN status IS NULL THEN 'unknown'
                WHEN cause IS NOT NULL THEN 'error' ELSE 'success' END,
           iif(end_time_ms > time_ms AND time_basis = 'recorded', end_time_ms - time_ms, NULL),
           time_limit_ms, NULL, epic, status
    FROM attempt
    WHERE time_limit_ms > 0 OR timed_out IS NOT NULL
), measured AS (
    SELECT *, (duration_ms + 999) / 1000 AS seconds,
           (duration_ms + 30000) / 60000 * 60 AS whole_minutes,
           nullif((time_limit_ms + 500) / 1000, 0) AS recorded,
           CASE WHEN outcome = 'unknown' THEN NULL
                WHEN outcome IS NULL THEN duration_ms >= nullif(time_limit_ms, 0)
                WHEN outcome != 'timeout' THEN 0
                WHEN duration_ms < 0.9 * time_limit_ms THEN NULL
                ELSE 1 END AS hit
    FROM work
), limited AS (
    SELECT *, coalesce(recorded, CASE
                  WHEN hit IS NOT 1 THEN NULL
                  WHEN abs(seconds - whole_minutes) <= 1 + 0.03 * seconds THEN whole_minutes
                  ELSE duration_ms / 1000 END) AS allowed
    FROM measured
)
SELECT project, id, time_ms, time_basis, "order", source_file, source_line,
       role, path, model, task, "commit", outcome, 0 AS may_lack_turns,
       0 AS is_from_transcript, iif(hit, allowed, seconds) AS used, 1 AS is_exact,
       nullif(allowed, 0) AS allowed, hit, 0 AS is_hit_inferred,
       coalesce(duration_ms, iif(hit, time_limit_ms, NULL)) AS duration_ms,
       cost_usd, NULL AS tokens, epic, NULL AS outer_limit,
       attempt_status, NULL AS attempt_file, NULL AS attempt_line
FROM limited
WHERE seconds IS NOT NULL OR allowed IS NOT NULL;
