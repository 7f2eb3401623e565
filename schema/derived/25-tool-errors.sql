-- A tool call that failed for a reason other than the work itself, with what its agent offers
-- against that: the file of instructions, and the entry of a permission list that would have let
-- the command through. Whether that is safe is for the reader of this view to judge.
CREATE TEMP VIEW tool_error AS
WITH failed AS MATERIALIZED (
    SELECT * FROM operation WHERE failed AND error_kind NOT NULL AND thread NOT NULL
), author AS MATERIALIZED (
    SELECT id AS thread, agent FROM thread
)
SELECT
    failed.*,
    coalesce(session, thread) AS session,
    CASE agent WHEN 'claude-code' THEN 'CLAUDE.md' WHEN 'gemini-cli' THEN 'GEMINI.md'
        ELSE 'AGENTS.md' END AS instructions_file,
    iif(agent = 'claude-code', '.claude/settings.json', NULL) AS permissions_file,
    iif(agent = 'claude-code' AND tool = 'Bash' AND error_signature = 'unapproved',
        '"permissions": { "allow": ["Bash(' || program || ':*)"] }', NULL) AS permission
FROM failed
LEFT JOIN author USING (thread)
LEFT JOIN subagent_session USING (thread);
