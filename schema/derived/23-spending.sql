-- All that was spent. A stream has only early output counts and leaves out some requests, but its
-- results have the whole. What they report beyond their session's requests is one more row.
CREATE TEMP VIEW spending AS
WITH reported AS MATERIALIZED (
    SELECT id, project, thread, max(coalesce(time_ms, 0)), time_ms, time_basis, task, attempt, model,
        sum(cost_usd) AS cost_usd, sum(output_tokens) AS output_tokens
    FROM run WHERE cost_usd > 0 AND thread NOT NULL GROUP BY thread
), member AS MATERIALIZED (
    SELECT thread, thread AS session FROM reported
    UNION ALL
    SELECT thread, session FROM subagent_session WHERE session IN (SELECT thread FROM reported)
), counted AS MATERIALIZED (
    SELECT session, max(branch) AS branch, total(cost_usd) AS cost_usd,
        sum(output_tokens) AS output_tokens
    FROM recorded_spending JOIN member USING (thread)
    WHERE kind = 'request' AND EXISTS (SELECT 1 FROM reported)
    GROUP BY session
    HAVING max(output_is_lower_bound AND output_tokens NOT NULL) AND max(thread = session)
)
SELECT * FROM recorded_spending
UNION ALL
SELECT 'run', r.id, NULL, project, thread, time_ms, time_basis, branch, task, attempt,
    (SELECT model FROM model_name WHERE id = r.model), NULL, NULL, NULL,
    max(r.output_tokens - c.output_tokens, 0), max(r.output_tokens - c.output_tokens, 0), NULL,
    r.cost_usd - c.cost_usd, 0, 0, 0, 1, NULL, NULL
FROM reported AS r CROSS JOIN counted AS c ON c.session = r.thread
WHERE r.cost_usd > c.cost_usd + 1e-6;
