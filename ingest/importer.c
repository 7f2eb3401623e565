#include "ingest/importer.h"

#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/usual.h"

enum {
    MOST_LINES_PER_LOGGED = 5
};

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

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;

    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

/* A page about a run quotes a few of its lines among much prose. */
static bool is_whole_guardkit_log(struct source *source)
{
    const char *head = source_head(source);
    const size_t logged = count_of(head, ":guardkit.") + count_of(head, " - guardkit.");
    const bool is_page = strstr(head, "```") || strstr(head, "\n## ");

    return logged > 0 && (!is_page || logged * MOST_LINES_PER_LOGGED >= count_of(head, "\n")) &&
           guardkit_log_importer.recognises(source);
}

/* The importer reads far into any log with timestamps, and logs/ may hold gigabytes of those. */
static bool is_action_log(struct source *source)
{
    return strstr(source_head(source), "##[group]") && action_log_importer.recognises(source);
}

bool importer_is_sure_of(struct source *source)
{
    static const struct importer *const transcripts[] = {
        &copilot_importer,      &claude_importer, &codex_importer,
        &codex_stream_importer, &gemini_importer,
    };
    const char opening = *text_skip_space(source_head(source));
    const bool may_be_json = opening == '{' || opening == '[';

    source->may_sketch = true;
    for (size_t i = 0; may_be_json && i < COUNT_OF(transcripts); i++) {
        if (transcripts[i]->recognises(source))
            return true;
    }
    return is_whole_guardkit_log(source) || is_action_log(source) ||
           story_file_is_of_a_sprint(source) || sprint_status_importer.recognises(source) ||
           epic_execute_importer.recognises(source);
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
        if (foreign_matches(file_name, importers[i]->usual_names))
            return true;
    }
    return false;
}
