-- A request that wrote to the prompt cache what the request before it in its thread had sent
-- already: at least 20,000 tokens, in a context that was neither compacted nor cut by a tenth.
-- `cost_usd` is what the lost tokens cost beyond reading them; null without a price. `gap_ms` is
-- null without two recorded times, and then a pause cannot be told from a changed prefix.
CREATE TEMP VIEW cache_rebuild AS
WITH large_write AS MATERIALIZED (
    SELECT id, thread, seq, time, time_basis, model, context, reads,
        writes_5m + writes_1h AS writes,
        iif(writes_1h > 0, 3600000, 300000) AS life_ms,
        (iif(writes_5m, writes_5m * cache_write_5m, 0)
            + iif(writes_1h, writes_1h * cache_write_1h, 0))
            * 1.0 / (writes_5m + writes_1h) - cache_read AS extra_price
    FROM token_charge WHERE kind = 'request' AND writes_5m + writes_1h >= 20000
), pair AS MATERIALIZED (
    -- In this order the requests are read once, and only the few large writes are indexed.
    SELECT w.*, earlier.context AS earlier_context, earlier.model AS earlier_model,
        min(writes, earlier.context - reads) AS lost_tokens,
        iif((SELECT key FROM names WHERE name = 'mtime') IN (w.time_basis, earlier.time_basis),
            NULL, w.time - earlier.time) AS gap_ms
    FROM token_record AS earlier
    CROSS JOIN large_write AS w ON w.thread = earlier.thread AND w.seq = earlier.seq + 1
    WHERE earlier.kind = 'request'
)
SELECT
    r.project, r.thread, r.id, r.seq, r.time_ms, r.time_basis, r."order", r.source_file,
    r.source_line,
    CASE
        WHEN pair.model <> earlier_model THEN 'model_switch'
        WHEN gap_ms > life_ms THEN 'idle'
        WHEN gap_ms NOT NULL THEN 'prefix_changed'
        ELSE 'unknown'
    END AS cause,
    lost_tokens, lost_tokens * extra_price / 1e6 AS cost_usd, gap_ms, life_ms, r.preceded_by
FROM pair CROSS JOIN request AS r ON r.id = pair.id
WHERE lost_tokens >= 20000 AND context * 10 >= earlier_context * 9
    AND (pair.thread, pair.seq) NOT IN (
        SELECT thread, seq FROM compaction_facts WHERE thread NOT NULL AND seq NOT NULL)
GROUP BY r.id;
