/* How far the checklists are, and the ticks that their own comments take back. */
#include "analyze/planning/planning.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/phrase_search.h"
#include "base/text.h"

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

    finding->severity = SEVERITY_WARNING;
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

static void show(struct planning *planning, const struct task_groups *lists)
{
    struct arena *arena = planning->arena;
    struct table *table = section_add_table(arena, planning->section, "Checklists",
                                            "Checklist|>Tasks|>Ticked|>Skipped|>Left");

    for (size_t i = 0; i < lists->count; i++) {
        const struct task_group *list = lists->items[i];
        const struct tally tally = count_items(arena, &list->tasks);
        const struct planned_task *first = list->tasks.items[0];
        const char *name = first->shares_list_title
                               ? arena_printf(arena, "%s (%s)", first->list, first->place.file)
                               : text_or(first->list, list->name);

        table_add(arena, table, analysis_name(planning->analysis, list->project, name));
        table_add(arena, table, phrase_number(arena, tally.count));
        table_add(arena, table, phrase_number(arena, tally.done));
        table_add(arena, table, phrase_number(arena, tally.skipped));
        table_add(arena, table, phrase_number(arena, tally.count - tally.done - tally.skipped));
    }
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
    show(planning, &lists);
    for (size_t i = 0; i < projects.count; i++) {
        const struct tally tally = count_items(arena, &projects.items[i]->tasks);

        if (tally.broken.count > 0)
            report_broken(planning, &tally.broken, tally.done);
    }
}
