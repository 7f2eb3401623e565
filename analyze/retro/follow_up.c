/* Whether the last retrospective's actions were carried out, and its problems came back. */
#include "analyze/retro/retro.h"
#include "model/dataset.h"

enum {
    MOST_ROWS_SHOWN = 6
};

enum course {
    COURSE_WORSE,
    COURSE_UNCHANGED,
    COURSE_BETTER,
    COURSE_FIXED,
    COURSE_UNKNOWN, /* this epic does not record what would show it */
};

/* What became of the previous retrospective's findings of one rule. */
struct follow_up {
    const struct past_finding *first;
    int64_t cases_then;
    int64_t cases_now;
    enum course course;
};

static const struct {
    const char *name;
    enum tone tone;
} courses[] = {
    [COURSE_WORSE] = { "worse", TONE_BAD },    [COURSE_UNCHANGED] = { "unchanged", TONE_WARNING },
    [COURSE_BETTER] = { "better", TONE_GOOD }, [COURSE_FIXED] = { "fixed", TONE_GOOD },
    [COURSE_UNKNOWN] = { NULL, TONE_MUTED },
};

/* The count and the share of the stories must both have moved, as epics differ in size. */
static enum course judge(const struct retro *retro, const struct follow_up *follow_up)
{
    const int64_t then = follow_up->cases_then;
    const int64_t now = follow_up->cases_now;
    const double growth = (double)now / (double)larger(retro->epic->totals.stories, 1) -
                          (double)then / (double)larger(retro->previous->stories, 1);
    /* A problem is not fixed just because this epic stopped recording it. */
    const bool would_show =
        epic_could_show(retro->epic, follow_up->first->rule) &&
        member_exists(retro->analysis->results->metrics, follow_up->first->analyzer);

    if (now == 0)
        return would_show ? COURSE_FIXED : COURSE_UNKNOWN;
    if (now < then && growth < 0)
        return COURSE_BETTER;
    return now > then && growth > 0 ? COURSE_WORSE : COURSE_UNCHANGED;
}

/* One that is new and already resolved has still happened again. */
static int64_t count_cases_now(const struct results *results, const struct map *known,
                               const char *rule)
{
    int64_t cases = 0;

    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (text_equal(finding->rule->id, rule) && finding->severity > SEVERITY_INFO &&
            !(finding->is_resolved && map_get(known, finding->id)))
            cases += larger(finding->cases, 1);
    }
    return cases;
}

static int compare_follow_ups(const void *a, const void *b)
{
    const struct follow_up *first = a;
    const struct follow_up *second = b;
    const int order = compare_integers(first->course, second->course);

    return order ? order : strcmp(first->first->rule, second->first->rule);
}

static void add_row(struct row *row, const struct follow_up *follow_up)
{
    row_text(row, "rule", NULL, follow_up->first->rule);
    row_text(row, "title", "What was found", follow_up->first->title);
    row_count(row, "cases_then", "Cases then", follow_up->cases_then);
    row_count(row, "cases_now", "Cases now",
              follow_up->course == COURSE_UNKNOWN ? UNKNOWN : follow_up->cases_now);
    row_text(row, "status", "Now", courses[follow_up->course].name);
    row_tone(row, courses[follow_up->course].tone);
}

static void follow_up_findings(const struct retro *retro, struct section *section,
                               struct dataset *rows)
{
    struct arena *arena = retro->arena;
    const struct retrospective *previous = retro->previous;
    ARRAY(struct follow_up) all = { 0 };
    struct map known = { 0 };

    for (size_t i = 0; i < previous->findings.count; i++)
        map_add(arena, &known, text_or(previous->findings.items[i].id, ""));
    for (size_t i = 0; i < previous->findings.count; i++) {
        const struct past_finding *past = &previous->findings.items[i];
        size_t at = 0;

        while (at < all.count && !text_equal(all.items[at].first->rule, past->rule))
            at++;
        if (at == all.count)
            *ARRAY_PUSH(arena, &all) =
                (struct follow_up){ past, 0,
                                    count_cases_now(retro->analysis->results, &known, past->rule) };
        all.items[at].cases_then += past->cases;
        all.items[at].course = judge(retro, &all.items[at]);
    }
    ARRAY_SORT(&all, compare_follow_ups);
    rows->most_shown = 0;
    for (size_t i = 0; i < all.count; i++) {
        rows->most_shown += i < MOST_ROWS_SHOWN && all.items[i].course != COURSE_UNKNOWN;
        add_row(dataset_add_row(rows), &all.items[i]);
    }
    if (rows->most_shown == 0)
        return;
    dataset_show(rows, section,
                 arena_printf(arena, "Did the problems of %s come back?", previous->label));
    const char *source = previous->file ? arena_printf(arena, "are those in %s", previous->file)
                                        : "were worked out from its facts";

    section_add_paragraph(arena, section,
                          arena_printf(arena,
                                       "The earlier findings %s. “Fixed” means that this epic does "
                                       "not show the problem.",
                                       source));
}

/* The team's own. Whether they helped can only be seen in what the reviews found afterwards. */
static void follow_up_actions(const struct retro *retro, struct section *section,
                              const struct epic *before)
{
    struct arena *arena = retro->arena;
    const struct review_totals then = retro_add_up_reviews(before);
    const struct review_totals now = retro->reviews;
    struct dataset *table = dataset_new(arena, NULL);
    struct prose text = { arena };
    int64_t done = 0;

    table->most_shown = MOST_ROWS_SHOWN;
    for (size_t i = 0; i < before->actions.count; i++) {
        const struct action *action = &before->actions.items[i];
        const bool is_done = progress_of(action->status) == PROGRESS_DONE;
        struct row *row = dataset_add_row(table);

        done += is_done;
        row_text(row, NULL, "Action", text_shorten(arena, action->title, LONGEST_QUOTE));
        row_text(row, NULL, "Status", action->status);
        row_tone(row, is_done ? TONE_GOOD : TONE_PLAIN);
    }
    dataset_show(table, section, NULL);
    if (before->actions.count > MOST_ROWS_SHOWN)
        table->table.title = arena_printf(arena, "The first %d", MOST_ROWS_SHOWN);
    prose_add(&text, "After %s the team set itself %s. The record shows %s as carried out.",
              epic_label(arena, before),
              phrase_count(arena, (int64_t)before->actions.count, "action"),
              done > 0 ? phrase_number(arena, done) : "none");
    if (then.with_issues > 0 && now.with_issues > 0)
        prose_add(&text, "Its reviews recorded %s in %s; this epic's, %" PRId64 " in %" PRId64 ".",
                  phrase_count(arena, grades_severe(&then.found), "critical or high issue"),
                  phrase_count(arena, then.with_issues, "story"), grades_severe(&now.found),
                  now.with_issues);
    section->conclusion = prose_sentences(&text);
}

void retro_write_follow_up(const struct retro *retro, struct section *section, json_t *metrics)
{
    const struct retrospective *previous = retro->previous;
    struct dataset *rows = dataset_new(retro->arena, member_add_array(metrics, "follow_up"));

    member_set_text(metrics, "previous_epic", previous ? previous->epic : NULL);
    member_set_text(metrics, "previous_file", previous ? previous->file : NULL);
    for (size_t i = retro->earlier.count; i-- > 0 && !section->conclusion;) {
        if (retro->earlier.items[i]->actions.count > 0)
            follow_up_actions(retro, section, retro->earlier.items[i]);
    }
    if (previous)
        follow_up_findings(retro, section, rows);
}
