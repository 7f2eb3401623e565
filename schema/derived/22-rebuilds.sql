-- A request that wrote to the prompt cache what the request before it in its thread had sent
-- already: at least 20,000 tokens, in a context that was neither compacted nor cut by a tenth.
-- `cost_usd` is what the lost tokens cost beyond reading them; null without a price. `gap_ms` is
-- null without two recorded times, and then a pause cannot be told from a changed prefix.
CREATE TEMP VIEW cache_rebuild AS
WITH large_write AS MATERIALIZED (
    SELECT hash, thread, seq, context, reads, writes_5m + writes_1h AS writes,
        iif(writes_1h > 0, 3600000, 300000) AS life_ms,
        (iif(writes_5m, writes_5m * cache_write_5m, 0)
            + iif(writes_1h, writes_1h * cache_write_1h, 0))
            * 1.0 / (writes_5m + writes_1h) - cache_read AS extra_price
    FROM token_charge
    WHERE kind = 'request' AND seq > 0
        AND coalesce(cache_creation_tokens, cache_creation_1h_tokens) >= 20000
), pair AS MATERIALIZED (
    -- In this order the requests are read once, and only the few large writes are indexed.
    SELECT w.*, earlier.model AS earlier_model, earlier.time AS earlier_time,
        earlier.time_basis AS earlier_basis,
        coalesce(input_tokens, 0) + coalesce(cache_creation_tokens, cache_creation_1h_tokens, 0)
            + coalesce(cache_read_tokens, 0) AS earlier_context
    FROM request_facts AS earlier
    CROSS JOIN large_write AS w ON w.thread = earlier.thread AND w.seq = earlier.seq + 1
), rebuild AS (
    SELECT r.*, r.model <> earlier_model AS has_other_model, extra_price, life_ms,
        min(writes, earlier_context - reads) AS lost_tokens,
        iif((SELECT key FROM names WHERE name = 'mtime') IN (r.time_basis, earlier_basis),
            NULL, r.time - earlier_time) AS gap_ms
    FROM pair CROSS JOIN request_facts AS r USING (hash)
    WHERE lost_tokens >= 20000 AND context * 10 >= earlier_context * 9
        AND ((pair.thread, pair.seq) IN (SELECT thread, seq FROM compaction_facts)) IS NOT TRUE
    GROUP BY r.id
)
SELECT
    (SELECT name FROM names WHERE key = project) AS project,
    (SELECT name FROM names WHERE key = thread) AS thread,
    id, seq, time AS time_ms,
    (SELECT name FROM names WHERE key = time_basis) AS time_basis, "order",
    (SELECT name FROM names WHERE key = source_file) AS source_file, source_line,
    CASE
        WHEN has_other_model THEN 'model_switch'
        WHEN gap_ms > life_ms THEN 'idle'
        WHEN gap_ms NOT NULL THEN 'prefix_changed'
        ELSE 'unknown'
    END AS cause,
    lost_tokens, lost_tokens * extra_price / 1e6 AS cost_usd, gap_ms, life_ms,
    (SELECT name FROM names WHERE key = preceded_by) AS preceded_by
FROM rebuild;
