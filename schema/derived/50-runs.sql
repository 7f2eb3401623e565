-- Runs, as turn limits see them.

-- A limited run is one that a turn limit can apply to, with the attempt that it was a round of.
-- Codex has no such limit, and neither has a chat, unless the run says that it hit one.
CREATE TEMP VIEW limited_run AS
SELECT r.project, r.id, r.time_ms, r.time_basis, r."order", r.source_file, r.source_line,
       coalesce(r.role, t.agent_type) AS role,
       r.path, r.model, r.task, r."commit", r.outcome, r.failure_reason,
       t.agent IS NOT NULL AS is_from_transcript,
       -- Turns in another unit than the limit say nothing of it, and a limit of 0 is none.
       iif(r.turns_basis = 'other_unit', NULL, r.turns) AS turns,
       coalesce(r.turns_basis, 'exact') = 'exact' AS is_exact,
       nullif(r.turn_limit, 0) AS turn_limit,
       r.limit_hit, r.duration_ms, r.cost_usd,
       nullif(ifnull(r.input_tokens, 0) + ifnull(r.cache_creation_tokens, 0)
              + ifnull(r.cache_read_tokens, 0) + ifnull(r.output_tokens, 0), 0) AS tokens,
       a.epic, a.round_limit,
       a.status AS attempt_status, a.source_file AS attempt_file, a.source_line AS attempt_line
FROM run AS r
LEFT JOIN attempt AS a ON a.id = r.attempt AND a.project = r.project
LEFT JOIN thread AS t ON t.id = r.thread
WHERE r.limit_hit OR t.agent IS NULL OR (t.agent != 'codex' AND r.path IS NOT 'interactive');
