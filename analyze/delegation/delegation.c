/* The delegation analyzer: each project's rule, held against its own history. */
#include "analyze/analyzers.h"
#include "analyze/delegation/study.h"
#include "base/member.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_PROJECTS_IN_DETAIL = 3,
    /* The fewest whose last two fifths are enough to score. */
    LEAST_CONVERSATIONS = (LEAST_CONVERSATIONS_TO_SCORE - 1) * 5 / 2 + 1
};

struct studies {
    struct study *items;
    size_t count;
    size_t capacity;
};

static int add_study(struct analysis *analysis, struct history *history, const char *name,
                     struct studies *studies, struct error *err)
{
    struct study study = { analysis, history, name, history_project(history, name) };
    const struct project *project = study.project;

    if (decisions_load(analysis, name, &study.decisions, err) < 0)
        return -1;
    if (project->conversations.count + project->calls.count + study.decisions.items.count == 0)
        return 0;
    if (team_rule_load(analysis, name, &study.team, err) < 0)
        return -1;
    decisions_fit(&study.decisions, study.team.levels.warn);
    measure_costs(&study);
    if (project->conversations.count > 0)
        study.tuning =
            tune(history, project, &study.team, analysis->settings->delegation.cheap_model);
    *ARRAY_PUSH(&history->arena, studies) = study;
    return 0;
}

static int largest_first(const void *a, const void *b)
{
    const struct study *left = a;
    const struct study *right = b;
    const int order = compare_integers((int64_t)right->project->conversations.count,
                                       (int64_t)left->project->conversations.count);

    return order ? order : text_compare(left->name, right->name);
}

static bool has_verdict(const struct study *study)
{
    return study->project->conversations.count >= LEAST_CONVERSATIONS;
}

static const char *verdict_phrase(struct arena *arena, const struct study *study,
                                  enum child_model model)
{
    if (!has_verdict(study))
        return "too little data";
    const struct choice *choice = &study->tuning->for_model[model].by_tokens;

    if (choice->verdict == VERDICT_KEEP)
        return "keep your setting";
    return arena_printf(arena, "delegate %s (%s)", policy_phrase(arena, &choice->trial->policy),
                        change_phrase(arena, choice->change.estimate));
}

static const char *conclude(struct arena *arena, const struct study *study)
{
    if (has_verdict(study))
        return arena_printf(arena, "With subagents on the same model, %s. On %s, %s.",
                            verdict_phrase(arena, study, SAME_MODEL),
                            child_model_phrase(arena, study->tuning, CHEAP_MODEL),
                            verdict_phrase(arena, study, CHEAP_MODEL));
    if (!study->tuning && study->decisions.items.count > 0)
        return arena_printf(
            arena,
            "The gate weighed %s. To learn which threshold is cheapest, import the agents' "
            "transcripts.",
            phrase_count(arena, (int64_t)study->decisions.items.count, "operation"));
    return arena_printf(
        arena,
        "Too little data to tune a threshold: that takes %d conversations, and there %s %zu.",
        LEAST_CONVERSATIONS, study->project->conversations.count == 1 ? "is" : "are",
        study->project->conversations.count);
}

static void add_verdicts(struct arena *arena, struct section *section,
                         const struct studies *studies)
{
    struct table *table = section_add_table(arena, section, "Verdicts",
                                            "Project|Same model|Cheap model|>Conversations");

    for (size_t i = 0; i < studies->count; i++) {
        const struct study *study = &studies->items[i];

        table_add(arena, table, study->name);
        table_add(arena, table, verdict_phrase(arena, study, SAME_MODEL));
        table_add(arena, table, verdict_phrase(arena, study, CHEAP_MODEL));
        table_add(arena, table, phrase_number(arena, (int64_t)study->project->conversations.count));
    }
}

/* The first project's has the plain name. */
static void attach_settings(const struct study *study)
{
    struct results *results = study->analysis->results;
    struct attachment attachment = { "workflow-config.json", study->new_gate_settings,
                                     study->team.gate_path };

    if (results->attachments.count > 0)
        attachment.name = arena_printf(&results->arena, "workflow-config.%s.json",
                                       path_slug(&results->arena, study->name));
    *ARRAY_PUSH(&results->arena, &results->attachments) = attachment;
}

static void publish(struct study *study)
{
    member_set_text(study->metrics, "project", study->name);
    add_replay_metrics(study);
    add_replay(study);
    add_costs(study);
    add_decisions(study);
    add_compactions(study);
    add_balances(study);
    add_proposal(study);
    if (study->new_gate_settings)
        attach_settings(study);
}

static void publish_all(struct analysis *analysis, const struct studies *studies)
{
    struct arena *arena = analysis->arena;
    struct section *section = analysis_add_section(analysis, "Delegation");
    struct section *unshown = arena_alloc(arena, sizeof *unshown);
    json_t *projects = member_add_array(analysis_add_metrics(analysis), "projects");

    section->conclusion = study_title(&studies->items[0], conclude(arena, &studies->items[0]));
    if (studies->count > 1)
        add_verdicts(arena, section, studies);
    for (size_t i = 0; i < studies->count; i++) {
        struct study *study = &studies->items[i];
        const bool has_news = has_verdict(study) || study->decisions.items.count > 0;

        study->section = i == 0 || (has_news && i < MOST_PROJECTS_IN_DETAIL) ? section : unshown;
        study->metrics = array_add_object(projects);
        publish(study);
    }
}

int analyze_delegation(struct analysis *analysis, struct error *err)
{
    const struct threads *threads = threads_get(analysis, err);
    struct history history;
    struct studies studies = { 0 };
    int result = 0;

    if (!threads)
        return -1;
    history_gather(analysis, threads, &history);
    for (size_t i = 0; result == 0 && i < analysis->projects.count; i++) {
        const char *name = analysis->projects.items[i];

        if (!analysis->project || text_equal(name, analysis->project))
            result = add_study(analysis, &history, name, &studies, err);
    }
    ARRAY_SORT(&studies, largest_first);
    if (result == 0 && studies.count > 0)
        publish_all(analysis, &studies);
    arena_free(&history.arena);
    return result;
}
