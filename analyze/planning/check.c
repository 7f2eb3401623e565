/* `debrief check plan`: the split and plan review rules, applied to one task document. */
#include "analyze/analyze.h"
#include "analyze/planning/planning.h"

enum {
    MOST_PARTS = 50
};

static const struct {
    const char *rule;
    const char *ruling;
} splits[] = {
    [SPLIT_UNKNOWN] = { "plan-lacks-estimate" },
    [SPLIT_NO] = { NULL, "needs no split" },
    [SPLIT_ADVISED] = { "plan-split-advised", "would be better split" },
    [SPLIT_REQUIRED] = { "plan-must-be-split", "must be split" },
};

static const char *rule_on_split(struct arena *arena, const struct planning_settings *rules,
                                 const struct planned_task *task)
{
    const enum split split = plan_split(rules, task->size);
    const char *ground =
        arena_printf(arena, "splitting is advised from %" PRId64 " h", rules->advise_split_hours);

    if (split == SPLIT_UNKNOWN)
        return arena_printf(arena,
                            "%s has no estimate in hours, so whether to split it cannot be said; "
                            "add one to its front matter, as in 'estimated_effort: 6 hours', "
                            "or under a story's title, as in 'Estimate: 6 hours'",
                            task->place.id);
    if (plan_split(rules, (struct plan_size){ task->size.minutes, UNKNOWN }) == SPLIT_REQUIRED)
        ground = arena_printf(arena, "a task is split from %" PRId64 " h", rules->split_hours);
    else if (split == SPLIT_REQUIRED)
        ground = arena_printf(arena, "a task is split from %" PRId64 " h with %s",
                              rules->advise_split_hours,
                              phrase_count(arena, rules->split_components, "component"));
    return arena_printf(arena, "%s %s: it is %s, and %s", task->place.id, splits[split].ruling,
                        planning_size(arena, task->size), ground);
}

static void answer_split(struct planning *planning, const struct planned_task *task)
{
    struct analysis *analysis = planning->analysis;
    const struct place *place = &task->place;
    const enum split split = plan_split(&analysis->settings->planning, task->size);

    analysis->results->verdict =
        rule_on_split(planning->arena, &analysis->settings->planning, task);
    member_set_text(planning->metrics, "split", split_names[split]);
    if (split == SPLIT_NO)
        return;
    if (split == SPLIT_UNKNOWN)
        analysis_cannot_tell(analysis,
                             arena_printf(planning->arena, "whether %s must be split", place->id));
    struct finding *finding =
        analysis_add_finding(analysis, splits[split].rule, place->project, place->id);

    finding->subject = place->id;
    finding->title = analysis->results->verdict;
    finding->fix = split == SPLIT_UNKNOWN ? "Estimate it, and check again."
                                          : "Write a task document for each part.";
    analysis_cite(analysis, finding, place, NULL);
}

static bool is_whole(const struct planned_task *task)
{
    return task->is_whole;
}

static bool is_component(const struct planned_task *task)
{
    return !task->is_whole && !task->is_item;
}

static int by_position(const void *a, const void *b)
{
    return compare_integers((*(const struct planned_task *const *)a)->place.order,
                            (*(const struct planned_task *const *)b)->place.order);
}

static void answer_parts(struct planning *planning, const struct planned_task *task)
{
    struct arena *arena = planning->arena;
    const struct planning_settings *rules = &planning->analysis->settings->planning;
    const int64_t count = plan_part_count(rules, task->size);
    struct planned_tasks components = tasks_where(arena, &planning->tasks, is_component);
    struct prose *lines = &planning->conclusions;
    json_t *parts = member_add_array(planning->metrics, "parts");

    ARRAY_SORT(&components, by_position);
    if (count > 0)
        prose_add(lines, "%s, %s:", phrase_count(arena, count, "part"),
                  task->size.components > 1 ? "one for each component"
                                            : "so that none needs a split");
    for (int64_t i = 0; i < count && i < MOST_PARTS; i++) {
        const struct planned_task *named =
            (int64_t)components.count == count ? components.items[i] : NULL;
        const char *line = plan_part_id(arena, task->place.id, i + 1);
        json_t *part = array_add_object(parts);

        member_set_text(part, "id", line);
        member_set_text(part, "title", named ? named->title : NULL);
        member_set_integer(part, "estimate_minutes", named ? named->size.minutes : UNKNOWN);
        if (named)
            line = arena_printf(arena, "%s  %s", line, task_name(arena, named));
        if (named && is_known(named->size.minutes))
            line = arena_printf(
                arena, "%s (%s%s)", line, planning_minutes(arena, named->size.minutes),
                plan_split(rules, named->size) == SPLIT_REQUIRED ? "; split it again" : "");
        prose_add(lines, "  %s", line);
    }
    if (count > MOST_PARTS)
        prose_add(lines, "  and so on to %s", plan_part_id(arena, task->place.id, count));
}

static void answer_review(struct planning *planning, const struct planned_task *task)
{
    const struct planning_settings *rules = &planning->analysis->settings->planning;
    const char *review = plan_review_names[plan_review(rules, task->size)];
    const bool is_approved = text_equal(task->status, "approved");
    struct prose *lines = &planning->conclusions;

    prose_add(lines, "Plan review: %s (deep from %" PRId64 " h or %s).",
              text_or(review, "at least quick"), rules->deep_review_hours,
              phrase_count(planning->arena, rules->deep_review_components, "component"));
    if (is_approved && task->amended == 1)
        prose_add(lines, "This approved plan is amended, which needs at least a quick review.");
    else if (is_approved)
        prose_add(lines, "The plan is approved; amending it would need at least a quick review.");
    member_set_text(planning->metrics, "review", review);
    member_set_flag(planning->metrics, "approved", is_approved);
    member_set_flag(planning->metrics, "amended", task->amended);
}

static int check(struct analysis *analysis, struct error *err)
{
    const char *file = analysis->settings->check_subject;
    struct planning planning = { analysis, analysis->arena, .conclusions = { analysis->arena } };

    if (planning_load(&planning, err) < 0)
        return -1;
    const struct planned_tasks tasks = tasks_where(analysis->arena, &planning.tasks, is_whole);

    if (tasks.count > 1)
        return error_set(err, "'%s' holds %zu tasks; name one task document", file, tasks.count);
    if (tasks.count == 0)
        return error_set(
            err,
            "'%s' is not a task document: it needs YAML front matter with an 'id' and an "
            "'estimated_effort' or a 'state', or a title such as '# Story 1.2: Cart'",
            file);
    const struct planned_task *task = tasks.items[0];

    planning.metrics = analysis_add_metrics(analysis);
    member_set_text(planning.metrics, "task", task->place.id);
    member_set_integer(planning.metrics, "estimate_minutes", task->size.minutes);
    member_set_integer(planning.metrics, "components", task->size.components);
    answer_split(&planning, task);
    answer_parts(&planning, task);
    answer_review(&planning, task);
    analysis->results->answer = planning.conclusions.parts;
    return 0;
}

int analyze_check_plan(sqlite3 *db, const struct settings *settings, struct results *results,
                       struct error *err)
{
    return analysis_run(db, settings, results, "planning", check, err);
}
