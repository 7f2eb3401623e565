-- Reviews: each reviewer's pass once, and the tasks, commits and attempts that tell of reviews.

-- A record of a review, and whether a person overrode it.
CREATE TEMP VIEW review_record AS
SELECT r.*, o.review NOT NULL AS is_overridden, o.justification
FROM review AS r
LEFT JOIN (SELECT project, review, max(justification) AS justification
           FROM override GROUP BY project, review) AS o
       ON (o.project, o.review) = (r.project, r.id);

-- A workflow keeps several records of one review, in one group. These say nothing new: an agent's
-- verdict file beside its index, a migrated copy unless the original is lost, and as many lines of
-- the audit log as there are other records.
CREATE TEMP VIEW repeated_review AS
WITH counted AS (
    SELECT project, id, record,
           row_number() OVER (PARTITION BY project, "group", record
                              ORDER BY time_ms, "order", source_file, source_line, id) AS nth,
           total(record IS 'index') OVER whole AS indexes,
           total(record IS 'copy') OVER whole AS copies,
           total(record IS NOT 'copy' AND record IS NOT 'audit') OVER whole AS originals
    FROM review
    WHERE "group" IN (SELECT "group" FROM review WHERE record IN ('index', 'copy', 'audit'))
    WINDOW whole AS (PARTITION BY project, "group")
)
SELECT project, id FROM counted
WHERE CASE record WHEN 'verdict' THEN indexes > 0
                  WHEN 'copy' THEN originals > 0 OR nth > 1
                  WHEN 'audit' THEN nth <= max(originals, copies > 0) END;

-- One reviewer's pass, or a summary of several. Those of one identity and attempt are of one change.
-- An agent's index takes its time from its verdict file. A gate's first generations keep one verdict
-- for all reviewers, under the tool's name.
CREATE TEMP VIEW review_pass AS
WITH verdict_file AS (
    SELECT project, "group", verdict, is_overridden, justification, max(time_ms),
           iif(time_basis IN ('commit', 'mtime'), NULL, time_ms) AS own_ms
    FROM review_record
    WHERE "group" IN (SELECT "group" FROM review WHERE record = 'index') AND record = 'verdict'
    GROUP BY project, "group"
), section AS (
    -- The rounds in a story's file, of all its versions: one that was overwritten was last seen
    -- before the one in its place.
    SELECT project, id, row_number() OVER (PARTITION BY project, task
                                           ORDER BY day_ms, "order", observed_ms, id) AS iteration
    FROM (SELECT *, iif(min(time_basis IS 'recorded') OVER (PARTITION BY project, task),
                        time_ms, 0) AS day_ms
          FROM review WHERE record = 'section')
)
SELECT r.project, r.id, r."order", r.source_file, r.source_line,
       coalesce(v.own_ms, r.time_ms) AS time_ms,
       iif(v.own_ms IS NULL, r.time_basis, 'recorded') AS time_basis,
       coalesce(r.subject, r.task) AS name,
       coalesce(r.subject, r.task, r."group", r.id) AS identity,
       r.task, r.attempt, r."commit", r.reviewer, r.scope, r.continuation_id,
       coalesce(r.iteration, s.iteration) AS iteration, r.tests_failed, r.tests_run,
       r.verdict, v.verdict AS filed_verdict, r.issues, r.reported_counts,
       r.is_overridden OR v.is_overridden AS is_overridden,
       coalesce(r.justification, v.justification) AS justification,
       r.record IN ('merged', 'totals') AS is_summary,
       r.record IN ('merged', 'totals') OR coalesce(r.reviewer, 'zen') = 'zen' AS is_joint,
       r.record IN ('verdict', 'index', 'copy') AS has_own_file,
       r.record = 'index' AS is_index,
       r.record = 'section' AS is_section,
       r.record = 'audit' AS is_log_line,
       r.record NOT NULL AS is_workflow_record
FROM review_record AS r
LEFT JOIN verdict_file AS v ON r.record = 'index' AND (v.project, v."group") = (r.project, r."group")
LEFT JOIN section AS s ON (s.project, s.id) = (r.project, r.id)
LEFT JOIN repeated_review AS again ON (again.project, again.id) = (r.project, r.id)
WHERE again.id IS NULL;

-- A story's reviews have no time of their own, and belong to when it or its epic ran.
CREATE TEMP VIEW reviewed_task AS
SELECT t.*, coalesce(t.end_time_ms, e.end_time_ms,
                     iif(e.time_basis = 'recorded', e.time_ms, NULL)) AS reviewed_ms
FROM task AS t LEFT JOIN epic AS e ON (e.project, e.id) = (t.project, t.epic);

-- The commits whose message was read, in projects that mark reviewed commits. A gate knows others
-- by their hash alone.
CREATE TEMP VIEW markable_commit AS
SELECT * FROM "commit"
WHERE (review_markers NOT NULL OR is_merge NOT NULL OR files NOT NULL)
  AND project IN (SELECT project FROM "commit" WHERE review_markers <> '[]');

-- When each commit of the main line was made. It is new work unless it is a fix that the review of
-- a pull request itself lets through.
CREATE TEMP VIEW dated_commit AS
SELECT project, time_ms,
       is_merge NOT NULL AND coalesce(review_markers, '') NOT LIKE '%pr-fix%' AS is_new_work
FROM "commit"
WHERE time_basis = 'recorded' AND branch IS NULL;

-- The attempts whose rounds share a context. An orchestrator that limits its rounds, as
-- epic-execute does, starts each afresh unless it names a thread. An attempt with a known cause
-- failed by that, whatever its context held.
CREATE TEMP VIEW attempt_in_context AS
SELECT a.*
FROM attempt AS a LEFT JOIN epic AS e ON (e.project, e.id) = (a.project, a.epic)
WHERE coalesce(a.cause, 'unknown') = 'unknown'
  AND (a.thread NOT NULL
       OR (a.task NOT NULL AND a.round_limit IS NULL AND e.workflow_version IS NOT 'epic-execute'));
