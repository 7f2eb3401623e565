-- What shows that work went on, by local day. Tests do not, as they may run by the clock.
-- A lapse is a run that failed or was cut off, or a commit without a review marker.
CREATE TEMP VIEW daily_work AS
SELECT *, date(time_ms / 1000, 'unixepoch', 'localtime') AS day FROM (
    SELECT project, task, time_ms, time_basis, 'run' AS kind,
           outcome IN ('error', 'max_turns', 'timeout') AS is_lapse FROM run
    UNION ALL SELECT project, task, time_ms, time_basis, 'attempt', NULL FROM attempt
    UNION ALL SELECT project, task, time_ms, time_basis, 'review', NULL FROM review
    UNION ALL SELECT project, task, time_ms, time_basis, 'commit',
                     iif(is_merge, NULL, review_markers = '[]') FROM "commit")
WHERE time_basis IS NOT 'mtime';
