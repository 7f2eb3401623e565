-- Spend: what tokens cost, who spent them, and in which conversation.

-- The prices of debrief.yml, which database.c fills in. A model that the settings only name has a
-- row without a price.
CREATE TEMP TABLE configured_price (id TEXT, kind TEXT, usd REAL);

-- Each known model id, and its name without what clouds and releases add. Both
-- 'eu.anthropic.claude-haiku-4-5-20251001-v1:0' and 'anthropic/claude-haiku-4.5[1m]' are
-- 'claude-haiku-4-5'. Another maker's model keeps its prefix, since each host has its own price.
-- The steps are materialized, or SQLite would paste each into the next many times over.
CREATE TEMP VIEW model_name AS
WITH known (id) AS (
    SELECT name FROM names
    WHERE key IN (SELECT model FROM request_facts UNION ALL SELECT model FROM run_facts)
    UNION SELECT id FROM configured_price
    UNION SELECT model FROM listed_price
), no_cloud (id, name) AS MATERIALIZED (
    SELECT id, CASE
        WHEN id GLOB '*anthropic.*' THEN substr(id, instr(id, 'anthropic.') + 10)
        WHEN id GLOB '*/claude-*' THEN substr(id, instr(id, '/claude-') + 1)
        WHEN id GLOB '*/gemini-*' THEN substr(id, instr(id, '/gemini-') + 1)
        WHEN id GLOB '*[/.]gpt-[0-9]*' THEN substr(id, instr(id, 'gpt-'))
        WHEN id GLOB '*openai/o[0-9]*' THEN substr(id, instr(id, 'openai/') + 7)
        ELSE id END
    FROM known
), no_variant (id, name) AS MATERIALIZED (
    SELECT id, CASE
        WHEN name GLOB '*@*' THEN substr(name, 1, instr(name, '@') - 1)
        WHEN name GLOB '*[[]1m]' THEN substr(name, 1, length(name) - 4)
        WHEN name GLOB 'claude-*-1m' THEN substr(name, 1, length(name) - 3)
        WHEN name GLOB 'claude-*-latest' OR name = 'codex-mini-latest'
            THEN substr(name, 1, length(name) - 7)
        ELSE name END
    FROM no_cloud
), no_version (id, name) AS MATERIALIZED (
    SELECT id, CASE
        WHEN name GLOB '*-v1:0' THEN substr(name, 1, length(name) - 5)
        WHEN name GLOB '*-v1' THEN substr(name, 1, length(name) - 3)
        ELSE name END
    FROM no_variant
), no_date (id, name) AS MATERIALIZED (
    SELECT id, CASE
        WHEN name GLOB '*-[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]'
            THEN substr(name, 1, length(name) - 9)
        WHEN name GLOB '*-20[0-9][0-9]-[0-9][0-9]-[0-9][0-9]' THEN substr(name, 1, length(name) - 11)
        ELSE name END
    FROM no_version
)
SELECT id, CASE
    WHEN name IN ('claude-opus-4-0', 'claude-sonnet-4-0') THEN substr(name, 1, length(name) - 2)
    WHEN name GLOB 'claude-*' THEN replace(name, '.', '-')
    WHEN name = '' THEN id
    ELSE name END AS model
FROM no_date;

-- The prices of each known model id, in US dollars per million tokens. Exactly one row holds for
-- a time and a context, and a null bound is open. The config's prices beat the list's kind by
-- kind, and its last word on a model counts. In fast mode a model is another, named NAME-fast.
CREATE TEMP VIEW price AS
WITH plain AS MATERIALIZED (
    SELECT * FROM model_name
), name (id, is_fast, model) AS (
    SELECT id, 0, model FROM plain
    UNION ALL
    SELECT id, 1, iif(model GLOB '*-fast', model, model || '-fast') FROM plain
), configured AS MATERIALIZED (
    SELECT model, kind, usd, max(c.rowid) FROM configured_price AS c JOIN plain USING (id)
    WHERE usd NOT NULL GROUP BY model, kind
), listed AS MATERIALIZED (
    SELECT *,
        lead(context_over) OVER (PARTITION BY model, from_day ORDER BY context_over)
            AS context_up_to,
        min(from_day) OVER (PARTITION BY model ORDER BY from_day
                            GROUPS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) AS until_day
    FROM listed_price
)
SELECT
    id, is_fast, model,
    strftime('%s', from_day) * 1000 AS from_ms,
    strftime('%s', until_day) * 1000 AS until_ms,
    nullif(context_over, 0) AS context_over,
    context_up_to,
    coalesce((SELECT usd FROM configured WHERE model = n.model AND kind = 'input'), input) AS input,
    coalesce((SELECT usd FROM configured WHERE model = n.model AND kind = 'cache_write_5m'),
             cache_write_5m) AS cache_write_5m,
    coalesce((SELECT usd FROM configured WHERE model = n.model AND kind = 'cache_write_1h'),
             cache_write_1h) AS cache_write_1h,
    coalesce((SELECT usd FROM configured WHERE model = n.model AND kind = 'cache_read'),
             cache_read) AS cache_read,
    coalesce((SELECT usd FROM configured WHERE model = n.model AND kind = 'output'),
             output) AS output,
    listed.model NOT NULL AS is_listed,
    model IN (SELECT model FROM configured) AS is_configured
FROM name AS n LEFT JOIN listed USING (model);

-- The runs that say what they spent.
CREATE TEMP VIEW spending_run AS
SELECT * FROM run_facts
WHERE coalesce(input_tokens, cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens,
               output_tokens, cost_usd) NOT NULL;

-- The records of tokens, with keys into `names` for text. A run's own figures count only where
-- its thread has no requests. They are those of many requests, so they have no context.
CREATE TEMP VIEW token_record AS
SELECT
    'request' AS kind, hash, id, seq, project, thread, time, time_basis, model, branch,
    NULL AS task, NULL AS attempt, NULL AS reported_usd, output_final, aside,
    (speed = (SELECT key FROM names WHERE name = 'fast')) IS TRUE AS is_fast,
    input_tokens, cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens, output_tokens,
    coalesce(input_tokens, 0) + coalesce(cache_creation_tokens, cache_creation_1h_tokens, 0)
        + coalesce(cache_read_tokens, 0) AS context
FROM request_facts
UNION ALL
SELECT
    'run', hash, id, NULL, project, thread, time, time_basis, model, NULL,
    task, attempt, cost_usd, NULL, NULL, 0,
    input_tokens, cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens, output_tokens,
    NULL
FROM spending_run
WHERE thread IS NULL OR thread NOT IN (SELECT thread FROM request_facts WHERE thread NOT NULL);

-- Each record beside the price in force at its time (without a time, the newest) and for its
-- context (without one, the lowest). A cache write is kept for five minutes unless it is recorded
-- as kept for an hour. Each count, such as `reads`, is followed by its price.
CREATE TEMP VIEW token_charge AS
WITH keyed AS MATERIALIZED (
    -- In this order SQLite expects many rows, and so indexes them.
    SELECT names.key, price.*,
        input + cache_write_5m + cache_write_1h + cache_read + output NOT NULL AS has_all_prices
    FROM names CROSS JOIN price ON price.id = names.name
)
SELECT
    r.*, p.model AS model_name, is_listed, is_configured, has_all_prices,
    coalesce(input_tokens, 0) AS inputs, input,
    coalesce(max(cache_creation_tokens - coalesce(cache_creation_1h_tokens, 0), 0), 0) AS writes_5m,
    cache_write_5m,
    coalesce(min(cache_creation_1h_tokens, cache_creation_tokens), cache_creation_1h_tokens, 0)
        AS writes_1h,
    cache_write_1h,
    coalesce(cache_read_tokens, 0) AS reads, cache_read,
    coalesce(output_tokens, 0) AS outputs, output
FROM token_record AS r
LEFT JOIN keyed AS p ON p.key = r.model AND p.is_fast = r.is_fast
    AND (from_ms IS NULL OR time IS NULL OR time >= from_ms)
    AND (until_ms IS NULL OR time < until_ms)
    AND (context_over IS NULL OR context > context_over)
    AND (context_up_to IS NULL OR context IS NULL OR context <= context_up_to);

-- A row for each request, and for each run that stands in for missing ones.
-- `cost_usd` is what a run reported, else the cost of the tokens that have a price, else null.
-- `unpriced_kinds` has a bit for each kind among the other tokens, from input (1) to output (16).
CREATE TEMP VIEW recorded_spending AS
SELECT
    kind,
    id,
    seq,
    project.name AS project,
    thread.name AS thread,
    time AS time_ms,
    time_basis.name AS time_basis,
    branch.name AS branch,
    task.name AS task,
    attempt.name AS attempt,
    model_name AS model,
    input_tokens,
    coalesce(cache_creation_tokens, cache_creation_1h_tokens) AS cache_creation_tokens,
    cache_read_tokens,
    output_tokens,
    iif(coalesce(input_tokens, cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens,
                 output_tokens) NOT NULL,
        inputs + writes_5m + writes_1h + reads + outputs, NULL) AS tokens,
    iif(coalesce(input_tokens, cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens)
            NOT NULL AND aside IS NOT 1, context, NULL) AS context_tokens,
    CASE
        WHEN reported_usd NOT NULL THEN reported_usd
        WHEN (inputs AND input NOT NULL) OR (reads AND cache_read NOT NULL)
            OR (outputs AND output NOT NULL) OR (writes_5m AND cache_write_5m NOT NULL)
            OR (writes_1h AND cache_write_1h NOT NULL)
        THEN (coalesce(inputs * input, 0) + coalesce(writes_5m * cache_write_5m, 0)
            + coalesce(writes_1h * cache_write_1h, 0) + coalesce(reads * cache_read, 0)
            + coalesce(outputs * output, 0)) / 1e6
    END AS cost_usd,
    iif(reported_usd NOT NULL OR has_all_prices, 0,
        iif(input IS NULL, inputs, 0) + iif(cache_write_5m IS NULL, writes_5m, 0)
        + iif(cache_write_1h IS NULL, writes_1h, 0) + iif(cache_read IS NULL, reads, 0)
        + iif(output IS NULL, outputs, 0)) AS unpriced_tokens,
    iif(reported_usd NOT NULL OR has_all_prices, 0,
        iif(input IS NULL AND inputs, 1, 0) + iif(cache_write_5m IS NULL AND writes_5m, 2, 0)
        + iif(cache_write_1h IS NULL AND writes_1h, 4, 0) + iif(cache_read IS NULL AND reads, 8, 0)
        + iif(output IS NULL AND outputs, 16, 0)) AS unpriced_kinds,
    output_tokens IS NULL OR output_final IS 0 AS output_is_lower_bound,
    reported_usd NOT NULL AS cost_is_reported,
    is_listed AS price_is_listed,
    is_configured AS price_is_configured
FROM token_charge AS c
LEFT JOIN names AS project ON project.key = c.project
LEFT JOIN names AS thread ON thread.key = c.thread
LEFT JOIN names AS time_basis ON time_basis.key = c.time_basis
LEFT JOIN names AS branch ON branch.key = c.branch
LEFT JOIN names AS task ON task.key = c.task
LEFT JOIN names AS attempt ON attempt.key = c.attempt;

-- Public. A request with its model's name and its cost.
CREATE TEMP VIEW priced_request AS
SELECT
    r.*, s.model AS model_name, s.context_tokens, s.cost_usd, s.unpriced_tokens,
    s.output_is_lower_bound OR s.unpriced_tokens > 0 AS cost_is_lower_bound
FROM recorded_spending AS s JOIN request AS r USING (id)
WHERE s.kind = 'request';

-- Each subagent's thread, and the conversation that it descends from, recorded or only named.
CREATE TEMP VIEW subagent_session AS
WITH RECURSIVE child AS MATERIALIZED (
    SELECT id, parent FROM thread WHERE parent NOT NULL
), descent (thread, session) AS (
    SELECT id, parent FROM child WHERE parent NOT IN (SELECT id FROM child)
    UNION ALL
    SELECT child.id, session FROM descent JOIN child ON child.parent = descent.thread
)
SELECT * FROM descent;

-- Each session's last run.
CREATE TEMP VIEW session_ending AS
SELECT project, coalesce(thread, id) AS id, outcome, coalesce(detail, failure_reason) AS detail,
    time_ms, time_basis, source_file, source_line, max(coalesce(time_ms, 0))
FROM run GROUP BY 1, 2;

-- Public. A conversation with its subagents. So that the costs add up to all that was spent, a run
-- without a thread is a session of its own, and a project's requests without one share a null id.
CREATE TEMP VIEW session AS
WITH part (project, thread, run, time_ms, requests, cost_usd, context, errors) AS (
    SELECT project, id, NULL, time_ms, 0, NULL, NULL, NULL FROM thread
    UNION ALL
    SELECT project, thread, iif(kind = 'run', id, NULL), time_ms, kind = 'request', cost_usd,
        context_tokens, iif(kind = 'request', 0, NULL)
    FROM spending
    UNION ALL
    SELECT project, thread, NULL, time_ms, 0, NULL, NULL, failed FROM operation
    WHERE failed AND thread NOT NULL
), total AS (
    SELECT project, coalesce(session, thread, run) AS id, min(time_ms) AS time_ms,
        sum(requests) AS requests, sum(cost_usd) AS cost_usd, max(context) AS peak_context,
        sum(errors) AS tool_errors
    FROM part LEFT JOIN subagent_session USING (thread) GROUP BY 1, 2
), root AS MATERIALIZED (
    SELECT id, agent, branch FROM thread
)
SELECT
    total.id, total.project, agent,
    strftime('%Y-%m-%dT%H:%M:%SZ', total.time_ms / 1000, 'unixepoch') AS time, total.time_ms,
    branch, requests, cost_usd, peak_context, tool_errors, outcome
FROM total
LEFT JOIN root ON root.id = total.id
LEFT JOIN session_ending AS e ON e.project = total.project AND e.id = total.id;

-- Requests and tool calls, for the walk through each thread. That reads every row, so text that
-- recurs stays a key into `names`, which is looked up only once.
CREATE TEMP VIEW keyed_request AS SELECT * FROM request_facts;
CREATE TEMP VIEW keyed_operation AS SELECT * FROM operation_facts;
