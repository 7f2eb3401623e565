/* How far the checklists are, the ticks that their own comments take back, and skipped tasks. */
#include "analyze/planning/planning.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/phrase_search.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    MOST_REASONS = 50
};

struct tally {
    int64_t count;
    int64_t done;
    int64_t skipped;
    struct planned_tasks broken;
};

/* Most comments are notes, and some tell of a failure that is past. */
static bool says_it_does_not_work(struct arena *arena, const char *comment)
{
    static const char *const failures[] = { "not work",        "n't work",    "n’t work",
                                            "nt work",         "cannot get",  "can't get",
                                            "can’t get",       "cannot seem", "can't seem",
                                            "can’t seem",      "not get ",    "couldn't get",
                                            "unable to",       " broken",     " fails",
                                            " failing",        "not pass",    "n't pass",
                                            "not implemented", "gave up",     "never worked",
                                            " crashes",        "not fixed",   NULL };
    static const char *const repairs[] = { "fixed",    "fixes",       "resolved",   "no longer",
                                           " was ",    " were ",      "now work",   "works now",
                                           "now pass", "as expected", "no failing", "if ",
                                           NULL };
    static const char *const lasting[] = { "still", "not fixed", NULL };
    const char *text = text_lower(arena, arena_printf(arena, " %s ", comment));

    return text_holds_any(text, failures) &&
           (text_holds_any(text, lasting) || !text_holds_any(text, repairs));
}

static struct tally count_items(struct arena *arena, const struct planned_tasks *items)
{
    struct tally tally = { (int64_t)items->count };

    for (size_t i = 0; i < items->count; i++) {
        struct planned_task *item = items->items[i];
        const bool is_done = item->progress == PROGRESS_DONE;

        tally.done += is_done;
        tally.skipped += item->progress == PROGRESS_SKIPPED;
        if (is_done && item->caveat && says_it_does_not_work(arena, item->caveat))
            *ARRAY_PUSH(arena, &tally.broken) = item;
    }
    return tally;
}

static void report_broken(struct planning *planning, const struct planned_tasks *broken,
                          int64_t ticks)
{
    struct arena *arena = planning->arena;
    const int64_t count = (int64_t)broken->count;
    struct finding *finding =
        planning_add_finding(planning, "ticked-but-not-working", "checklists", broken);

    finding->title =
        arena_printf(arena, "%s %s not work, by the comment beside the tick",
                     phrase_count(arena, count, "ticked task"), count == 1 ? "does" : "do");
    finding->summary = arena_printf(arena, "%s %s marked as done. The comment on %s reads “%s”.",
                                    planning_names(planning, broken), count == 1 ? "is" : "are",
                                    count == 1 ? "it" : "the first", broken->items[0]->caveat);
    finding->cost = arena_printf(arena,
                                 "%s ticks overstate the progress, and a loop that takes the "
                                 "first open box never comes back to them.",
                                 phrase_of(arena, count, ticks));
    finding->cause = "The box was probably ticked in order to move on.";
    finding->fix = "Reopen each ticked task that does not work with [ ], or mark it [~] with a "
                   "reason. If it works by now, remove its comment.";
    for (size_t i = 0; i < broken->count; i++)
        planning_cite(planning, finding, broken->items[i], broken->items[i]->caveat);
}

static void show_list(const struct planning *planning, struct row *row,
                      const struct task_group *list)
{
    const struct tally tally = count_items(planning->arena, &list->tasks);
    const struct planned_task *first = list->tasks.items[0];
    const char *name = first->shares_list_title ? arena_printf(planning->arena, "%s (%s)",
                                                               first->list, first->place.file)
                                                : text_or(first->list, list->name);

    row_text(row, NULL, "Checklist", analysis_name(planning->analysis, list->project, name));
    row_count(row, NULL, "Tasks", tally.count);
    row_count(row, NULL, "Ticked", tally.done);
    row_count(row, NULL, "Skipped", tally.skipped);
    row_count(row, NULL, "Left", tally.count - tally.done - tally.skipped);
}

static void add_metrics(json_t *metrics, size_t lists, const struct tally *tally)
{
    member_set_integer(metrics, "lists", (int64_t)lists);
    member_set_integer(metrics, "items", tally->count);
    member_set_integer(metrics, "done", tally->done);
    member_set_integer(metrics, "skipped", tally->skipped);
    member_set_integer(metrics, "not_working", (int64_t)tally->broken.count);
}

void planning_judge_checklists(struct planning *planning)
{
    struct arena *arena = planning->arena;
    struct dataset *dataset = dataset_new(arena, NULL);
    struct planned_tasks items = { 0 };

    for (size_t i = 0; i < planning->shown.count; i++) {
        if (planning->shown.items[i]->kind == TASK_ITEM)
            *ARRAY_PUSH(arena, &items) = planning->shown.items[i];
    }
    const struct task_groups lists = tasks_group(arena, &items);
    const struct task_groups projects = tasks_by_project(arena, &items);
    const struct tally all = count_items(arena, &items);
    const char *doubt = arena_printf(arena, ", %s of them with a comment that it does not work",
                                     phrase_number(arena, (int64_t)all.broken.count));

    add_metrics(member_add_object(planning->metrics, "checklists"), lists.count, &all);
    if (items.count == 0)
        return;
    planning_conclude(
        planning, "Of %s in %s, %s %s ticked%s.", phrase_count(arena, all.count, "task"),
        phrase_count(arena, (int64_t)lists.count, "checklist"), phrase_number(arena, all.done),
        all.done == 1 ? "is" : "are", all.broken.count > 0 ? doubt : "");
    dataset_show(dataset, planning->section, "Checklists");
    for (size_t i = 0; i < lists.count; i++)
        show_list(planning, dataset_add_row(dataset), lists.items[i]);
    for (size_t i = 0; i < projects.count; i++) {
        const struct tally tally = count_items(arena, &projects.items[i]->tasks);

        if (tally.broken.count > 0)
            report_broken(planning, &tally.broken, tally.done);
    }
}

static int commonest_first(const void *a, const void *b)
{
    const struct task_group *left = *(const struct task_group *const *)a;
    const struct task_group *right = *(const struct task_group *const *)b;
    const int order = compare_integers((int64_t)right->tasks.count, (int64_t)left->tasks.count);

    return order ? order : text_compare(right->name, left->name);
}

/* Each group is named by its reason, which may be NULL. */
static struct task_groups by_reason(struct arena *arena, const struct planned_tasks *skipped)
{
    struct task_groups reasons = { 0 };
    struct map by_text = { 0 };

    for (size_t i = 0; i < skipped->count; i++) {
        struct planned_task *task = skipped->items[i];

        tasks_group_add(arena, &reasons, &by_text,
                        text_lower(arena, text_or(task->skip_reason, "")), task->skip_reason, task);
    }
    ARRAY_SORT(&reasons, commonest_first);
    return reasons;
}

static const char *describe_reasons(struct arena *arena, const struct planned_tasks *skipped)
{
    const struct task_groups reasons = by_reason(arena, skipped);
    struct strings parts = { 0 };

    if (reasons.count == 1 && !reasons.items[0]->name)
        return "No reason is recorded.";
    if (reasons.count == 1)
        return arena_printf(arena, "The reason given is “%s”.", reasons.items[0]->name);
    for (size_t i = 0; i < reasons.count; i++) {
        const struct task_group *reason = reasons.items[i];
        const char *text = reason->name ? arena_printf(arena, "“%s”", reason->name) : "none";

        strings_add(arena, &parts, arena_printf(arena, "%s (%zu)", text, reason->tasks.count));
    }
    return arena_printf(arena, "The reasons given are %s.",
                        phrase_list(arena, &parts, PLANNING_MOST_NAMED));
}

static void report_skipped(struct planning *planning, const struct planned_tasks *skipped)
{
    struct arena *arena = planning->arena;
    struct finding *finding = planning_add_finding(planning, "tasks-skipped", "skips", skipped);

    finding->title = skipped->count == 1
                         ? arena_printf(arena, "%s was skipped", planning_names(planning, skipped))
                         : arena_printf(arena, "%s were skipped",
                                        phrase_count(arena, (int64_t)skipped->count, "task"));
    finding->summary = describe_reasons(arena, skipped);
    finding->fix = arena_printf(
        arena,
        "Give %s to a person, plan it again, or drop it: nothing comes back to it by itself.",
        skipped->count == 1 ? "the task" : "each skipped task");
    for (size_t i = 0; i < skipped->count; i++)
        planning_cite(planning, finding, skipped->items[i],
                      text_or(skipped->items[i]->skip_reason, "no reason recorded"));
}

static void show_reasons(struct planning *planning, const struct task_groups *reasons, json_t *list)
{
    struct dataset *dataset = dataset_new(planning->arena, list);

    dataset_show(dataset, planning->section, "Skipped tasks");
    for (size_t i = 0; i < reasons->count; i++) {
        const struct task_group *reason = reasons->items[i];

        dataset->list = i < MOST_REASONS ? list : NULL;
        struct row *row = dataset_add_row(dataset);

        row_text(row, "reason", "Reason", reason->name);
        row_reword(row, text_or(reason->name, "not recorded"));
        row_count(row, "tasks", "Tasks", (int64_t)reason->tasks.count);
        row_text(row, NULL, "Which", planning_names(planning, &reason->tasks));
    }
}

void planning_judge_skips(struct planning *planning)
{
    struct arena *arena = planning->arena;
    json_t *metrics = member_add_object(planning->metrics, "skipped");
    struct planned_tasks skipped = { 0 };
    struct planned_tasks items = { 0 };

    for (size_t i = 0; i < planning->shown.count; i++) {
        struct planned_task *task = planning->shown.items[i];

        if (task->progress == PROGRESS_SKIPPED)
            *ARRAY_PUSH(arena, &skipped) = task;
        /* What became of a story is for the epics analyzer to report. */
        if (task->progress == PROGRESS_SKIPPED && task->kind == TASK_ITEM)
            *ARRAY_PUSH(arena, &items) = task;
    }
    const struct task_groups reasons = by_reason(arena, &skipped);
    const struct task_groups projects = tasks_by_project(arena, &items);

    member_set_integer(metrics, "tasks", (int64_t)skipped.count);
    show_reasons(planning, &reasons, member_add_array(metrics, "reasons"));
    if (skipped.count > 0)
        planning_conclude(planning, "%s %s skipped. %s",
                          phrase_count(arena, (int64_t)skipped.count, "task"),
                          skipped.count == 1 ? "was" : "were", describe_reasons(arena, &skipped));
    for (size_t i = 0; i < projects.count; i++)
        report_skipped(planning, &projects.items[i]->tasks);
}
