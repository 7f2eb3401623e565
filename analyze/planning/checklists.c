/* How far the checklists are, the ticks that their own comments take back, and skipped tasks. */
#include "analyze/planning/planning.h"
#include "base/text.h"

enum {
    MOST_REASONS = 50
};

/* Most comments are notes, and some tell of a failure that is past. */
static bool says_it_does_not_work(const struct planned_task *item)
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
    const char *text = text_or(item->lower_caveat, "");

    return text_holds_any(text, failures) &&
           (text_holds_any(text, lasting) || !text_holds_any(text, repairs));
}

static bool is_item(const struct planned_task *task)
{
    return task->is_item;
}

static bool is_skipped(const struct planned_task *task)
{
    return task->progress == PROGRESS_SKIPPED;
}

static const char *comment_on(struct arena *arena, const struct planned_task *item)
{
    (void)arena;
    return is_skipped(item) ? text_or(item->skip_reason, "no reason recorded") : item->caveat;
}

static void report_broken(struct planning *planning, const struct planned_tasks *ticked)
{
    struct arena *arena = planning->arena;
    const struct planned_tasks broken = tasks_where(arena, ticked, says_it_does_not_work);
    const int64_t count = (int64_t)broken.count;

    if (count == 0)
        return;
    struct finding *finding =
        planning_add_finding(planning, "ticked-but-not-working", "checklists", &broken);

    finding->title =
        arena_printf(arena, "%s %s not work, by the comment beside the tick",
                     phrase_count(arena, count, "ticked task"), count == 1 ? "does" : "do");
    finding->summary = arena_printf(arena, "%s %s marked as done. The comment on %s reads “%s”.",
                                    tasks_names(arena, &broken), count == 1 ? "is" : "are",
                                    count == 1 ? "it" : "the first", broken.items[0]->caveat);
    finding->cost = arena_printf(arena,
                                 "%s ticks overstate the progress, and a loop that takes the "
                                 "first open box never comes back to them.",
                                 phrase_of(arena, count, (int64_t)ticked->count));
    finding->cause = "The box was probably ticked in order to move on.";
    finding->fix = "Reopen each ticked task that does not work with [ ], or mark it [~] with a "
                   "reason. If it works by now, remove its comment.";
    planning_cite(planning, finding, &broken, comment_on);
}

static void count_items(struct row *row, const struct planned_tasks *items)
{
    const int64_t done = (int64_t)tasks_where(row->arena, items, task_is_done).count;
    const int64_t skipped = (int64_t)tasks_where(row->arena, items, is_skipped).count;

    row_count(row, "items", "Tasks", (int64_t)items->count);
    row_count(row, "done", "Ticked", done);
    row_count(row, "skipped", "Skipped", skipped);
    row_count(row, NULL, "Left", (int64_t)items->count - done - skipped);
}

static void show_list(const struct planning *planning, struct row *row,
                      const struct planned_tasks *list)
{
    const struct planned_task *first = list->items[0];
    const char *name = first->shares_list_title
                           ? arena_printf(row->arena, "%s (%s)", first->list, first->place.file)
                           : text_or(first->list, first->plan);

    row_text(row, NULL, "Checklist", analysis_name(planning->analysis, first->place.project, name));
    count_items(row, list);
}

void planning_judge_checklists(struct planning *planning)
{
    struct arena *arena = planning->arena;
    struct dataset *table = dataset_new(arena, NULL);
    json_t *metrics = member_add_object(planning->metrics, "checklists");
    const struct planned_tasks items = tasks_where(arena, &planning->shown, is_item);
    const struct planned_tasks ticked = tasks_where(arena, &items, task_is_done);
    const struct task_groups lists = tasks_group(arena, &items, task_plan_key);
    const struct task_groups projects = tasks_group(arena, &ticked, task_project_key);
    const int64_t broken = (int64_t)tasks_where(arena, &ticked, says_it_does_not_work).count;
    const char *doubt = arena_printf(arena, ", %s of them with a comment that it does not work",
                                     phrase_number(arena, broken));

    member_set_integer(metrics, "lists", (int64_t)lists.count);
    count_items(row_of_object(arena, metrics), &items);
    member_set_integer(metrics, "not_working", broken);
    if (items.count > 0)
        prose_add(&planning->conclusions, "Of %s in %s, %s %s ticked%s.",
                  phrase_count(arena, (int64_t)items.count, "task"),
                  phrase_count(arena, (int64_t)lists.count, "checklist"),
                  phrase_number(arena, (int64_t)ticked.count), ticked.count == 1 ? "is" : "are",
                  broken > 0 ? doubt : "");
    dataset_show(table, planning->section, "Checklists");
    for (size_t i = 0; i < lists.count; i++)
        show_list(planning, dataset_add_row(table), lists.items[i]);
    for (size_t i = 0; i < projects.count; i++)
        report_broken(planning, projects.items[i]);
}

static const char *reason_key(struct arena *arena, const struct planned_task *task)
{
    return text_lower(arena, text_or(task->skip_reason, ""));
}

static int commonest_first(const void *a, const void *b)
{
    const struct planned_tasks *left = *(const struct planned_tasks *const *)a;
    const struct planned_tasks *right = *(const struct planned_tasks *const *)b;
    const int order = compare_integers((int64_t)right->count, (int64_t)left->count);

    return order ? order : text_compare(right->items[0]->skip_reason, left->items[0]->skip_reason);
}

static const char *describe_reasons(struct arena *arena, const struct planned_tasks *skipped)
{
    struct task_groups reasons = tasks_group(arena, skipped, reason_key);
    struct prose list = { arena };
    const char *only = skipped->items[0]->skip_reason;

    if (reasons.count == 1)
        return only ? arena_printf(arena, "The reason given is “%s”.", only)
                    : "No reason is recorded.";
    ARRAY_SORT(&reasons, commonest_first);
    for (size_t i = 0; i < reasons.count; i++) {
        const char *reason = reasons.items[i]->items[0]->skip_reason;

        prose_add(&list, "%s (%zu)", reason ? arena_printf(arena, "“%s”", reason) : "none",
                  reasons.items[i]->count);
    }
    return arena_printf(arena, "The reasons given are %s.",
                        phrase_list(arena, &list.parts, PLANNING_MOST_NAMED));
}

static void report_skipped(struct planning *planning, const struct planned_tasks *skipped)
{
    struct arena *arena = planning->arena;
    struct finding *finding = planning_add_finding(planning, "tasks-skipped", "skips", skipped);

    finding->title = skipped->count == 1
                         ? arena_printf(arena, "%s was skipped", tasks_names(arena, skipped))
                         : arena_printf(arena, "%s were skipped",
                                        phrase_count(arena, (int64_t)skipped->count, "task"));
    finding->is_slight = true; /* whoever skipped them knows */
    finding->summary = describe_reasons(arena, skipped);
    finding->fix = arena_printf(
        arena,
        "Give %s to a person, plan it again, or drop it: nothing comes back to it by itself.",
        skipped->count == 1 ? "the task" : "each skipped task");
    planning_cite(planning, finding, skipped, comment_on);
}

void planning_judge_skips(struct planning *planning)
{
    struct arena *arena = planning->arena;
    json_t *metrics = member_add_object(planning->metrics, "skipped");
    const struct planned_tasks skipped = tasks_where(arena, &planning->shown, is_skipped);
    /* What became of a story is for the epics analyzer to report. */
    const struct planned_tasks items = tasks_where(arena, &skipped, is_item);
    const struct task_groups projects = tasks_group(arena, &items, task_project_key);
    struct task_groups reasons = tasks_group(arena, &skipped, reason_key);

    member_set_integer(metrics, "tasks", (int64_t)skipped.count);
    struct dataset *table = dataset_new(arena, member_add_array(metrics, "reasons"));

    ARRAY_SORT(&reasons, commonest_first);
    dataset_show(table, planning->section, "Skipped tasks");
    for (size_t i = 0; i < reasons.count && i < MOST_REASONS; i++) {
        struct row *row = dataset_add_row(table);

        row_text(row, "reason", "Reason", reasons.items[i]->items[0]->skip_reason);
        row_reword(row, text_or(reasons.items[i]->items[0]->skip_reason, "not recorded"));
        row_count(row, "tasks", "Tasks", (int64_t)reasons.items[i]->count);
        row_text(row, NULL, "Which", tasks_names(arena, reasons.items[i]));
    }
    if (skipped.count > 0)
        prose_add(&planning->conclusions, "%s %s skipped. %s",
                  phrase_count(arena, (int64_t)skipped.count, "task"),
                  skipped.count == 1 ? "was" : "were", describe_reasons(arena, &skipped));
    for (size_t i = 0; i < projects.count; i++)
        report_skipped(planning, projects.items[i]);
}
