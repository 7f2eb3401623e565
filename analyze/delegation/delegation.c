/* A study of each project, and the section that opens with their verdicts. */
#include "analyze/delegation/delegation.h"

#include "analyze/analyzers.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_PROJECTS_IN_DETAIL = 3
};

struct studies {
    struct study **items;
    size_t count;
    size_t capacity;
};

static int add_study(struct analysis *analysis, struct history *history, const char *name,
                     struct studies *studies, struct error *err)
{
    const struct project *project = history_project(history, name);
    struct study *study = arena_alloc(&history->arena, sizeof *study);

    *study = (struct study){ analysis, analysis->arena, history, name, project };
    if (decisions_load(study, err) < 0)
        return -1;
    if (project->conversations.count + project->calls.count + study->decisions.all.count == 0)
        return 0;
    if (team_rule_load(analysis, name, &study->team, err) < 0)
        return -1;
    decisions_fit(&study->decisions, study->team.levels.warn);
    if (project->conversations.count > 0)
        study_tune(study);
    *ARRAY_PUSH(&history->arena, studies) = study;
    return 0;
}

static int largest_first(const void *a, const void *b)
{
    const struct study *left = *(const struct study *const *)a;
    const struct study *right = *(const struct study *const *)b;
    const int order = compare_integers((int64_t)right->project->conversations.count,
                                       (int64_t)left->project->conversations.count);

    return order ? order : text_compare(left->name, right->name);
}

static const char *verdict_phrase(const struct study *study, enum child_model model)
{
    const struct choice *choice = &study->for_model[model].by_tokens;

    if (choice->verdict != VERDICT_CHANGE)
        return choice->verdict == VERDICT_KEEP ? "keep your setting" : "too little data";
    return arena_printf(study->arena, "delegate %s (%s)",
                        policy_phrase(study->arena, choice->trial),
                        change_phrase(study->arena, choice->change.estimate));
}

static const char *conclude(struct arena *arena, const struct study *study)
{
    const size_t conversations = study->project->conversations.count;

    if (study_has_verdict(study))
        return arena_printf(arena, "With subagents on the same model, %s. On %s, %s.",
                            verdict_phrase(study, SAME_MODEL),
                            child_model_phrase(study, CHEAP_MODEL),
                            verdict_phrase(study, CHEAP_MODEL));
    if (conversations == 0 && study->decisions.all.count > 0)
        return arena_printf(arena,
                            "The gate weighed %s. To learn which threshold is cheapest, import "
                            "the agents' transcripts.",
                            phrase_count(arena, (int64_t)study->decisions.all.count, "operation"));
    return arena_printf(
        arena,
        "Too little data to tune a threshold: that takes %d conversations, and there %s %zu.",
        LEAST_CONVERSATIONS, conversations == 1 ? "is" : "are", conversations);
}

static void publish(struct analysis *analysis, const struct studies *studies)
{
    struct arena *arena = analysis->arena;
    struct section *section = analysis_add_section(analysis, "Delegation");
    struct section *unshown = arena_alloc(arena, sizeof *unshown);
    struct dataset *projects =
        dataset_new(arena, member_add_array(analysis_add_metrics(analysis), "projects"));

    section->conclusion = study_title(studies->items[0], conclude(arena, studies->items[0]));
    if (studies->count > 1)
        dataset_show(projects, section, "Verdicts");
    for (size_t i = 0; i < studies->count; i++) {
        struct study *study = studies->items[i];
        const bool has_news = study_has_verdict(study) || study->decisions.all.count > 0;
        struct row *row = dataset_add_row(projects);

        row_text(row, "project", "Project", study->name);
        row_text(row, NULL, "Same model", verdict_phrase(study, SAME_MODEL));
        row_text(row, NULL, "Cheap model", verdict_phrase(study, CHEAP_MODEL));
        row_count(row, "conversations", "Conversations",
                  (int64_t)study->project->conversations.count);
        study->section = i == 0 || (has_news && i < MOST_PROJECTS_IN_DETAIL) ? section : unshown;
        study->metrics = row->object;
        add_replay(study);
        add_costs(study);
        add_decisions(study);
        add_compactions(study);
        add_balances(study);
        add_advice(study);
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
        publish(analysis, &studies);
    arena_free(&history.arena);
    return result;
}
