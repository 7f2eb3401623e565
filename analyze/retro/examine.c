/* The analyzers, run on one epic. */
#include "analyze/analyzers.h"
#include "analyze/retro/retro.h"
#include "analyze/reviews/reviews.h"
#include "analyze/standing.h"
#include "base/buf.h"
#include "base/member.h"
#include "base/phrase.h"

/* NULL if there are none. */
static const char *describe_joins_by_time(struct arena *arena, const struct epic *epic)
{
    const int64_t changes = (int64_t)epic->reviews_of_its_time.count;
    const int64_t attempts = (int64_t)epic->debugging_of_its_time.count;
    struct strings parts = { 0 };

    if (changes > 0)
        strings_add(arena, &parts, phrase_count(arena, changes, "reviewed change"));
    if (attempts > 0)
        strings_add(arena, &parts, phrase_count(arena, attempts, "debugging attempt"));
    return parts.count ? phrase_list(arena, &parts, parts.count) : NULL;
}

static void describe_joins(struct arena *arena, struct section *section, const struct epic *epic)
{
    const char *joined = join_counts_describe(arena, epic->joined);
    const char *timed = describe_joins_by_time(arena, epic);
    const char *unjoined = join_counts_describe(arena, epic->unjoined);
    struct strings sentences = { 0 };

    if (joined)
        strings_add(arena, &sentences, arena_printf(arena, "Joined to these stories: %s.", joined));
    if (timed)
        strings_add(arena, &sentences,
                    arena_printf(arena, "Naming no story, and taken in by their time: %s.", timed));
    if (unjoined)
        strings_add(
            arena, &sentences,
            arena_printf(arena, "From the same time, but naming no story and so left out here: %s.",
                         unjoined));
    if (sentences.count > 0)
        section_add_paragraph(arena, section, strings_join(arena, &sentences, " "));
}

static const char *conclude(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals totals = epic_add_up(epic);
    const char *pace = retro_describe_pace(arena, epic);
    struct buf text = { 0 };

    buf_printf(&text, "The epic %s.", epic_describe_outcome(arena, epic));
    if (totals.planner_ms > 0 && totals.work_ms > 0)
        buf_printf(&text, " Planning took %s of the %s of agent time on record.",
                   phrase_duration(arena, totals.planner_ms),
                   phrase_duration(arena, totals.work_ms));
    else if (pace)
        buf_printf(&text, " %s", pace);
    return buf_finish(&text, arena);
}

static void examine_stories(struct analysis *analysis, const struct epics *all,
                            const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct epic_totals totals = epic_add_up(epic);
    const bool is_chunked = is_known(totals.chunks_planned) || is_known(totals.planner_ms);
    struct section unshown = { 0 };

    analysis->analyzer = "epics";
    struct section *section = analysis_add_section(analysis, "Stories");

    section->conclusion = conclude(arena, epic);
    retro_add_timeline(arena, section, epic);
    epic_add_detail(arena, section, epic);
    epic_add_metrics(array_add_object(member_add_array(analysis_add_metrics(analysis), "epics")),
                     epic);
    epics_add_answers(analysis, is_chunked ? section : &unshown, all, epic);
    describe_joins(arena, section, epic);
    epic_find_problems(analysis, epic);
}

static int examine_reviews(struct analysis *analysis, const struct epic *epic, struct error *err)
{
    struct subject_list reviewed = { 0 };
    struct map listed = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        for (size_t j = 0; j < story->reviews.count; j++) {
            const struct subject *subject = story->reviews.items[j];

            if (map_add(analysis->arena, &listed, subject->place.id))
                *ARRAY_PUSH(analysis->arena, &reviewed) = subject;
        }
    }
    for (size_t i = 0; i < epic->reviews_of_its_time.count; i++)
        *ARRAY_PUSH(analysis->arena, &reviewed) = epic->reviews_of_its_time.items[i];
    analysis->analyzer = "reviews";
    return reviews_report(analysis, reviewed, err);
}

static struct map ids_in(struct arena *arena, const struct epic *epic)
{
    struct map ids = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        map_add(arena, &ids, story->place.id);
        for (size_t j = 0; j < story->joined_ids.count; j++)
            map_add(arena, &ids, story->joined_ids.items[j]);
    }
    for (size_t i = 0; i < epic->debugging_of_its_time.count; i++)
        map_add(arena, &ids, epic->debugging_of_its_time.items[i]);
    return ids;
}

int retro_examine(struct analysis *analysis, const struct epics *all, const struct epic *epic,
                  struct error *err)
{
    const struct map focus = ids_in(analysis->arena, epic);

    analysis->project = epic->place.project;
    analysis->focus = &focus;
    examine_stories(analysis, all, epic);
    int result = examine_reviews(analysis, epic, err);

    for (size_t i = 0; i < analyzer_count && result == 0; i++) {
        analysis->analyzer = analyzers[i].name;
        if (analyzers[i].in_retro == RETRO_FOCUSED)
            result = analyzers[i].run(analysis, err);
    }
    analysis->focus = NULL;
    results_apply_precedence(analysis->results);
    standing_apply_acceptances(analysis->results, analysis->settings);
    results_rank_findings(analysis->results);
    return result;
}

static void keep_open_findings(struct arena *arena, const struct results *results,
                               struct retrospective *past)
{
    for (size_t i = 0; i < results->findings.count; i++) {
        const struct finding *finding = results->findings.items[i];

        if (finding_needs_action(finding))
            *ARRAY_PUSH(arena, &past->findings) =
                (struct past_finding){ finding->id, finding->rule->id, finding->rule->analyzer,
                                       finding->title, larger(finding->cases, 1) };
    }
}

const struct retrospective *retro_recall(const struct retro *retro, const struct epic *epic,
                                         struct error *err)
{
    struct arena *arena = retro->analysis->arena;
    struct retrospective *past = arena_alloc(arena, sizeof *past);
    struct analysis aside = *retro->analysis;

    *past = (struct retrospective){ NULL,           epic->place.project,
                                    epic->place.id, epic_label(arena, epic),
                                    epic->end_ms,   epic_add_up(epic).stories };
    aside.results = results_new(aside.settings->now_ms);
    aside.figures = (struct figures){ 0 };
    aside.targets = (struct targets){ 0 };
    const int result = retro_examine(&aside, retro->all, epic, err);

    keep_open_findings(arena, aside.results, past);
    retro->analysis->threads = aside.threads;
    arena_adopt(arena, &aside.results->arena);
    results_free(aside.results);
    return result < 0 ? NULL : past;
}
