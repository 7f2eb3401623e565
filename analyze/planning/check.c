/* `debrief check plan`: the split and plan review rules, applied to one task document. */
#include "analyze/analysis.h"
#include "analyze/analyze.h"
#include "analyze/planning/planning.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_PARTS = 50
};

struct question {
    struct analysis *analysis;
    const struct planning_settings *rules;
    struct planned_task *task;
    struct planned_tasks components;
    json_t *metrics;
};

static const char *split_ground(struct arena *arena, const struct question *question)
{
    const struct planning_settings *rules = question->rules;
    const struct plan_size size = question->task->size;
    const struct plan_size by_hours = { size.minutes, UNKNOWN };

    if (plan_split(rules, by_hours) == SPLIT_REQUIRED)
        return arena_printf(arena, "a task is split from %" PRId64 " h", rules->split_hours);
    if (plan_split(rules, size) == SPLIT_REQUIRED)
        return arena_printf(arena, "a task is split from %" PRId64 " h with %s",
                            rules->advise_split_hours,
                            phrase_count(arena, rules->split_components, "component"));
    return arena_printf(arena, "splitting is advised from %" PRId64 " h",
                        rules->advise_split_hours);
}

static const char *rule_on_split(struct arena *arena, const struct question *question,
                                 enum split split)
{
    static const char *const rulings[] = {
        [SPLIT_NO] = "needs no split",
        [SPLIT_ADVISED] = "would be better split",
        [SPLIT_REQUIRED] = "must be split",
    };
    const struct planned_task *task = question->task;

    if (split == SPLIT_UNKNOWN)
        return arena_printf(arena,
                            "%s has no estimate in hours, so whether to split it cannot be said; "
                            "add one to its front matter, as in 'estimated_effort: 6 hours', "
                            "or under a story's title, as in 'Estimate: 6 hours'",
                            task->place.id);
    return arena_printf(arena, "%s %s: it is %s, and %s", task->place.id, rulings[split],
                        planning_size(arena, task->size), split_ground(arena, question));
}

static void answer_split(const struct question *question)
{
    static const char *const rule_names[] = {
        [SPLIT_UNKNOWN] = "plan-lacks-estimate",
        [SPLIT_ADVISED] = "plan-split-advised",
        [SPLIT_REQUIRED] = "plan-must-be-split",
    };
    struct analysis *analysis = question->analysis;
    const struct place *place = &question->task->place;
    const enum split split = plan_split(question->rules, question->task->size);

    analysis->results->verdict = rule_on_split(analysis->arena, question, split);
    member_set_text(question->metrics, "split", split_name(split));
    if (split == SPLIT_NO)
        return;
    if (split == SPLIT_UNKNOWN)
        analysis_cannot_tell(analysis,
                             arena_printf(analysis->arena, "whether %s must be split", place->id));
    struct finding *finding =
        analysis_add_finding(analysis, rule_names[split], place->project, place->id);

    finding->subject = place->id;
    finding->title = analysis->results->verdict;
    finding->fix = split == SPLIT_UNKNOWN ? "Estimate it, and check again."
                                          : "Write a task document for each part.";
    analysis_cite(analysis, finding, place, NULL);
}

static void answer_parts(const struct question *question)
{
    struct results *results = question->analysis->results;
    struct arena *arena = &results->arena;
    const struct planned_task *task = question->task;
    const int64_t count = plan_part_count(question->rules, task->size);
    const bool has_names = (int64_t)question->components.count == count;
    json_t *parts = member_add_array(question->metrics, "parts");

    if (count > 0)
        strings_add(arena, &results->answer,
                    arena_printf(arena, "%s, %s:", phrase_count(arena, count, "part"),
                                 task->size.components > 1 ? "one for each component"
                                                           : "so that none needs a split"));
    for (int64_t i = 0; i < count && i < MOST_PARTS; i++) {
        const struct planned_task *component = has_names ? question->components.items[i] : NULL;
        const char *id = plan_part_id(arena, task->place.id, i + 1);
        const char *line = arena_printf(arena, "  %s", id);
        json_t *part = array_add_object(parts);

        member_set_text(part, "id", id);
        member_set_text(part, "title", component ? component->title : NULL);
        member_set_integer(part, "estimate_minutes", component ? component->size.minutes : UNKNOWN);
        if (component)
            line = arena_printf(arena, "%s  %s", line, task_name(arena, component));
        if (component && is_known(component->size.minutes))
            line = arena_printf(
                arena, "%s (%s%s)", line, planning_minutes(arena, component->size.minutes),
                plan_split(question->rules, component->size) == SPLIT_REQUIRED ? "; split it again"
                                                                               : "");
        strings_add(arena, &results->answer, line);
    }
    if (count > MOST_PARTS)
        strings_add(
            arena, &results->answer,
            arena_printf(arena, "  and so on to %s", plan_part_id(arena, task->place.id, count)));
}

static void answer_review(const struct question *question)
{
    struct results *results = question->analysis->results;
    struct arena *arena = &results->arena;
    const struct planning_settings *rules = question->rules;
    const struct planned_task *task = question->task;
    const enum plan_review review = plan_review(rules, task->size);
    const bool is_approved = text_equal(task->status, "approved");

    strings_add(arena, &results->answer,
                arena_printf(arena, "Plan review: %s (deep from %" PRId64 " h or %s).",
                             text_or(plan_review_name(review), "at least quick"),
                             rules->deep_review_hours,
                             phrase_count(arena, rules->deep_review_components, "component")));
    if (is_approved)
        strings_add(arena, &results->answer,
                    task->amended == 1
                        ? "This approved plan is amended, which needs at least a quick review."
                        : "The plan is approved; amending it would need at least a quick review.");
    member_set_text(question->metrics, "review", plan_review_name(review));
    member_set_flag(question->metrics, "approved", is_approved);
    member_set_flag(question->metrics, "amended", task->amended);
}

static int by_position(const void *a, const void *b)
{
    return compare_integers((*(const struct planned_task *const *)a)->place.order,
                            (*(const struct planned_task *const *)b)->place.order);
}

static int find_task(struct question *question, const struct planned_tasks *tasks,
                     struct error *err)
{
    struct arena *arena = question->analysis->arena;
    const char *file = question->analysis->settings->check_subject;
    int64_t count = 0;

    for (size_t i = 0; i < tasks->count; i++) {
        struct planned_task *task = tasks->items[i];

        if (task->kind == TASK_COMPONENT)
            *ARRAY_PUSH(arena, &question->components) = task;
        if (task->kind == TASK_WHOLE) {
            question->task = task;
            count++;
        }
    }
    ARRAY_SORT(&question->components, by_position);
    if (count == 1)
        return 0;
    if (count > 1)
        error_set(err, "'%s' holds %" PRId64 " tasks; name one task document", file, count);
    else
        error_set(err,
                  "'%s' is not a task document: it needs YAML front matter with an 'id' and an "
                  "'estimated_effort' or a 'state', or a title such as '# Story 1.2: Cart'",
                  file);
    return -1;
}

static int check(struct analysis *analysis, struct error *err)
{
    struct question question = { analysis, &analysis->settings->planning };
    struct planning planning = { analysis, analysis->arena };

    if (planning_load(&planning, err) < 0 || find_task(&question, &planning.tasks, err) < 0)
        return -1;
    question.metrics = analysis_add_metrics(analysis);
    member_set_text(question.metrics, "task", question.task->place.id);
    member_set_integer(question.metrics, "estimate_minutes", question.task->size.minutes);
    member_set_integer(question.metrics, "components", question.task->size.components);
    answer_split(&question);
    answer_parts(&question);
    answer_review(&question);
    return 0;
}

int analyze_check_plan(sqlite3 *db, const struct settings *settings, struct results *results,
                       struct error *err)
{
    return analysis_run(db, settings, results, "planning", check, err);
}
