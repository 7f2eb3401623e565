-- Commits: which requests went into each.

-- A request goes to the first checkpoint that holds it, and from there to the first commit that
-- names that checkpoint. So it has one row at most.
CREATE TEMP VIEW request_commit AS
WITH first_checkpoint AS MATERIALIZED (
    SELECT r.id AS request, c.project, c.id AS checkpoint,
        min(printf('%020d %s', coalesce(c.time_ms, 1e18), c.id))
    FROM request AS r, json_each(r.checkpoints) AS held
    CROSS JOIN checkpoint AS c ON c.id = held.value AND c.project = r.project
    WHERE r.checkpoints NOT NULL
    GROUP BY r.id
), first_commit AS MATERIALIZED (
    SELECT c.project, named.value AS checkpoint, c.id AS commit_id,
        min(printf('%020d %020d %s', c.time_ms, c."order", c.id))
    FROM "commit" AS c, json_each(c.checkpoints) AS named
    GROUP BY 1, 2
)
SELECT request, commit_id FROM first_checkpoint JOIN first_commit USING (project, checkpoint);

-- Public. What the requests that went into a commit cost.
CREATE TEMP VIEW commit_cost AS
SELECT project, commit_id AS id, count(*) AS requests, sum(tokens) AS tokens,
    sum(cost_usd) AS cost_usd
FROM spending JOIN request_commit ON request = id
WHERE kind = 'request'
GROUP BY 1, 2;
