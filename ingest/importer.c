#include "ingest/importer.h"

#include <fnmatch.h>

#include "base/text.h"
#include "ingest/formats/formats.h"

/* Transcripts come first: there are many, and they are told without a call to jansson. */
static const struct importer *const importers[] = {
    &copilot_importer, /* its stream's last line could pass for Claude Code's */
    &claude_importer,
    &codex_importer,
    &codex_stream_importer,
    &gemini_importer,
    &opencode_importer,
    &action_log_importer,
    &own_output_importer,
    &junit_importer,
    &events_importer,
    &claude_agent_importer,
    &guardkit_artifacts_importer,
    &guardkit_events_importer,
    &guardkit_log_importer,
    &epic_metrics_importer,
    &gate_state_importer,
    &gate_task_importer,
    &gate_config_importer,
    &gate_audit_importer,
    &gate_overrides_importer,
    &github_reviews_importer,
    &codex_review_importer,
    &agent_verdict_importer,
    &findings_json_importer,
    &sprint_status_importer,
    &epic_execute_importer,
    &guardkit_feature_importer,
    &findings_index_importer,
    &team_retrospective_importer,
    &task_document_importer,
    &story_file_importer,
    &task_list_importer,
};

const struct importer *importer_for(struct source *source)
{
    source->may_sketch = true;
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (importers[i]->recognises(source)) {
            source_drop_sketch(source);
            return importers[i];
        }
    }
    return NULL;
}

const struct importer *importer_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (text_equal(importers[i]->name, name))
            return importers[i];
    }
    return NULL;
}

int64_t importer_count(void)
{
    return (int64_t)COUNT_OF(importers);
}

bool importer_knows_name(const char *file_name)
{
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        for (const char *const *name = importers[i]->usual_names; name && *name; name++) {
            if (fnmatch(*name, file_name, 0) == 0)
                return true;
        }
    }
    return false;
}
