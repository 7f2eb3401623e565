/* A study of each project, and the section that opens with their verdicts. */
#include "analyze/delegation/delegation.h"

#include "analyze/analyzers.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_PROJECTS_IN_DETAIL = 3
};

struct dataset *study_add_table(const struct study *study, json_t *parent, const char *key,
                                const char *title)
{
    struct dataset *table =
        dataset_new(study->arena, parent ? member_add_array(parent, key) : NULL);

    if (title)
        dataset_show(table, study->section, analysis_name(study->analysis, study->name, title));
    return table;
}

void study_say(const struct study *study, const char *text)
{
    section_add_paragraph(study->arena, study->section,
                          analysis_name(study->analysis, study->name, text));
}

struct finding *study_add_finding(const struct study *study, const char *rule, const char *key,
                                  const char *title)
{
    struct finding *finding = analysis_add_finding(study->analysis, rule, study->name, key);

    finding->subject = *key ? key : study->name;
    finding->title = analysis_name(study->analysis, study->name, title);
    return finding;
}

static void gather(struct study *study, const struct threads *threads)
{
    for (size_t i = 0; i < threads->all.count; i++) {
        const struct thread *thread = threads->all.items[i];

        if (!text_equal(thread->place.project, study->name))
            continue;
        const int64_t start_ms = conversation_start_ms(thread);
        const bool is_covered = analysis_covers(study->analysis, start_ms);

        if (is_covered && !thread->is_subagent)
            conversations_add(study->scratch, &study->conversations, thread);
        for (size_t j = 0; j < thread->operations.count; j++) {
            if (is_known(start_ms) ? is_covered : thread->operations.items[j]->is_covered)
                study_count_call(study, thread->operations.items[j]);
        }
    }
    for (size_t i = 0; i < threads->unowned.count; i++) {
        const struct operation *call = threads->unowned.items[i];

        if (call->is_covered && text_equal(call->project, study->name))
            study_count_call(study, call);
    }
    conversations_settle(study->scratch, &study->conversations);
}

static int largest_first(const void *a, const void *b)
{
    const struct study *left = *(const struct study *const *)a;
    const struct study *right = *(const struct study *const *)b;
    const int order =
        compare_integers((int64_t)right->conversations.count, (int64_t)left->conversations.count);

    return order ? order : text_compare(left->name, right->name);
}

static const char *conclude(struct arena *arena, const struct study *study)
{
    const size_t conversations = study->conversations.count;

    if (study_has_verdict(study))
        return arena_printf(arena, "%s %s", study_describe_choice(study, SAME_MODEL),
                            study_describe_choice(study, CHEAP_MODEL));
    if (conversations == 0 && study->decisions.all.count > 0)
        return arena_printf(arena,
                            "The gate weighed %s. To learn which threshold is cheapest, import "
                            "the agents' transcripts.",
                            phrase_count(arena, (int64_t)study->decisions.all.count, "operation"));
    return arena_printf(
        arena,
        "Too little data to tell when to delegate: that takes %d conversations, and there %s %zu.",
        LEAST_CONVERSATIONS, conversations == 1 ? "is" : "are", conversations);
}

static void publish(struct analysis *analysis, struct study *const *studies, size_t count)
{
    struct arena *arena = analysis->arena;
    struct section *section = analysis_add_section(analysis, "Delegation");
    struct section *unshown = arena_alloc(arena, sizeof *unshown);
    json_t *projects = member_add_array(analysis_add_metrics(analysis), "projects");

    section->conclusion = analysis_name(analysis, studies[0]->name, conclude(arena, studies[0]));
    for (size_t i = 0; i < count; i++) {
        struct study *study = studies[i];
        const bool has_news = study_has_verdict(study) || study->decisions.all.count > 0;

        study->section = i == 0 || (has_news && i < MOST_PROJECTS_IN_DETAIL) ? section : unshown;
        study->metrics = array_add_object(projects);
        member_set_text(study->metrics, "project", study->name);
        member_set_integer(study->metrics, "conversations", (int64_t)study->conversations.count);
        if (i > 0)
            study_say(study, conclude(arena, study));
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
    struct arena scratch = { 0 };
    ARRAY(struct study *) studies = { 0 };
    int result = threads ? 0 : -1;

    for (size_t i = 0; result == 0 && i < analysis->projects.count; i++) {
        struct study *study = arena_alloc(&scratch, sizeof *study);

        *study = (struct study){ analysis, analysis->arena, &scratch, analysis->projects.items[i] };
        if (analysis->project && !text_equal(study->name, analysis->project))
            continue;
        result = decisions_load(study, err);
        gather(study, threads);
        if (result == 0 && study->conversations.count > 0)
            study_tune(study, threads);
        if (study->calls > 0 || study->conversations.count + study->decisions.all.count > 0)
            *ARRAY_PUSH(&scratch, &studies) = study;
    }
    ARRAY_SORT(&studies, largest_first);
    if (result == 0 && studies.count > 0)
        publish(analysis, studies.items, studies.count);
    arena_free(&scratch);
    return result;
}
