/* The importers, each defined in a file of this folder. */
#ifndef INGEST_FORMATS_H
#define INGEST_FORMATS_H

#include "ingest/importer.h"

extern const struct importer claude_importer;
extern const struct importer claude_agent_importer;
extern const struct importer codex_importer;
extern const struct importer gemini_importer;
extern const struct importer copilot_importer;
extern const struct importer opencode_importer;
extern const struct importer action_log_importer;
extern const struct importer codex_stream_importer;
extern const struct importer own_output_importer;
extern const struct importer events_importer;
extern const struct importer guardkit_artifacts_importer;
extern const struct importer guardkit_events_importer;
extern const struct importer guardkit_log_importer;
extern const struct importer epic_metrics_importer;
extern const struct importer gate_state_importer;
extern const struct importer gate_task_importer;
extern const struct importer gate_config_importer;
extern const struct importer gate_audit_importer;
extern const struct importer gate_overrides_importer;
extern const struct importer github_reviews_importer;
extern const struct importer codex_review_importer;
extern const struct importer junit_importer;
extern const struct importer sprint_status_importer;
extern const struct importer epic_execute_importer;
extern const struct importer guardkit_feature_importer;
extern const struct importer story_file_importer;
extern const struct importer team_retrospective_importer;
extern const struct importer task_list_importer;
extern const struct importer task_document_importer;
extern const struct importer agent_verdict_importer;
extern const struct importer findings_index_importer;
extern const struct importer findings_json_importer;

/*
 * GuardKit's logs and task folders share ids only by a checkpoint. This folds the folders' other
 * attempts and calls into those of logs. No other thread may be writing.
 */
void guardkit_fold_twins(struct writer *writer);

/* Whether it is a story file with a sprint status nearby, and so no sample of one. */
bool story_file_is_of_a_sprint(struct source *source);

#endif
