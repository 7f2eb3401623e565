/* turn-limit-dropped: the limit fell, and hits rose. */
#include "analyze/turn_limits/advice.h"
#include "analyze/turn_limits/diagnosis.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

/* Fewer hits than this make it a warning. */
static const double share_for_error = 0.25;

void diagnosis_add_drop_data(struct finding *finding, const struct drop *drop)
{
    const struct rate before = runs_hit_rate(&drop->before);
    const struct rate during = runs_hit_rate(&drop->during);

    member_set_integer(finding->data, "old_limit", drop_old_limit(drop));
    finding->turn_limit = drop->new_limit;
    member_set_integer(finding->data, "new_limit", drop->new_limit);
    member_set_integer(finding->data, "hits_before", before.hits);
    member_set_integer(finding->data, "runs_before", before.total);
    member_set_integer(finding->data, "hits_after", during.hits);
    member_set_integer(finding->data, "runs_after", during.total);
    member_set_flag(finding->data, "conflated", drop_is_conflated(drop));
    member_set_real(finding->data, "p", drop->p);
}

static void tell_of_recovery(struct buf *text, struct arena *arena, const struct drop *drop)
{
    const struct run *first = runs_first(&drop->recovery);
    const struct rate since = runs_hit_rate(&drop->recovery);

    buf_puts(text, " The limit was ");
    if (is_known(run_known_limit(first)))
        buf_printf(text, "%s %" PRId64, first->limit == drop->old_limit ? "back at" : "raised to",
                   first->limit);
    else
        buf_puts(text, "higher again");
    buf_printf(text, " %s", place_when(arena, &first->place));
    if (since.total > 0)
        buf_printf(text, ", and %s runs hit it after that",
                   phrase_of(arena, since.hits, since.total));
    buf_putc(text, '.');
}

static const char *summarise(struct arena *arena, const struct drop *drop)
{
    const struct rate before = runs_hit_rate(&drop->before);
    const struct rate during = runs_hit_rate(&drop->during);
    struct buf text = { 0 };

    buf_printf(&text, "Hits went from %s finished runs to %s (%s). It began %s.",
               phrase_of(arena, before.hits, before.total),
               phrase_of(arena, during.hits, during.total), phrase_p_value(arena, drop->p),
               place_when(arena, &runs_first(&drop->during)->place));
    if (drop->recovery.count > 0)
        tell_of_recovery(&text, arena, drop);
    return buf_finish(&text, arena);
}

static const char *explain(struct arena *arena, const struct drop *drop)
{
    const struct survival needed = runs_survival(arena, &drop->before);
    struct strings sentences = { 0 };

    if (drop_is_conflated(drop))
        strings_add(arena, &sentences,
                    "The inner limit (turns per call) equalled the outer limit (rounds per task), "
                    "so one setting probably fed both.");
    if (needed.count > 0)
        strings_add(arena, &sentences,
                    arena_printf(arena, "Before the drop, %s needed more than %s.",
                                 shortfall_phrase(arena, &needed, drop->new_limit, "run"),
                                 phrase_count(arena, drop->new_limit, "turn")));
    return sentences.count ? strings_join(arena, &sentences, " ") : NULL;
}

static const char *prescribe(struct arena *arena, const struct drop *drop)
{
    const bool is_conflated = drop_is_conflated(drop);

    if (drop->is_over)
        return arena_printf(
            arena,
            "It is over. Run 'debrief check limits' on pull requests to stop the next one%s.",
            is_conflated ? ", and test that the outer limit does not change the inner" : "");
    return arena_printf(
        arena, "Set the limit back to %s%" PRId64 "%s.",
        is_known(drop_old_limit(drop)) ? "" : "at least ", drop->old_limit,
        is_conflated ? ", in a setting of its own that the outer limit does not feed" : "");
}

static void cite(const struct analysis *analysis, struct finding *finding, const struct drop *drop)
{
    diagnosis_cite_hits(analysis, finding, &drop->during, 1);
    diagnosis_cite_last(analysis, finding, &drop->before, "before");
    if (drop_is_conflated(drop))
        diagnosis_cite_outer_limit(analysis, finding, &drop->during);
    diagnosis_cite_last(analysis, finding, &drop->recovery, "after");
    diagnosis_cite_hits(analysis, finding, &drop->during, MOST_RUNS_CITED);
}

void report_drop(struct analysis *analysis, const struct drop *drop)
{
    if (drop->is_reported || !runs_are_shown(analysis, &drop->during))
        return;
    struct arena *arena = analysis->arena;
    struct finding *finding =
        diagnosis_begin(analysis, drop->group, "turn-limit-dropped", &drop->during);
    const int64_t old_limit = drop_old_limit(drop);
    const char *from =
        arena_printf(arena, "%s%" PRId64, is_known(old_limit) ? "" : "at least ", drop->old_limit);
    const bool is_blamed = drop_is_blamed(drop);

    finding->severity = rate_share(runs_hit_rate(&drop->during)) >= share_for_error
                            ? SEVERITY_ERROR
                            : SEVERITY_WARNING;
    finding->is_resolved = drop->is_over;
    finding->is_suspected = !drop_is_confirmed(drop);
    finding->p = drop_finding_p(drop);
    finding->title = arena_printf(arena, "The turn limit%s fell from %s to %" PRId64,
                                  run_group_where(analysis, drop->group), from, drop->new_limit);
    if (is_blamed)
        finding->title = arena_printf(arena, "%s in commit %s", finding->title,
                                      phrase_hash(arena, drop->blame.suspects.items[0].commit));
    finding->summary = summarise(arena, drop);
    finding->cause = explain(arena, drop);
    finding->fix = prescribe(arena, drop);
    const char *what =
        is_blamed
            ? arena_printf(arena, "%s:", phrase_hash(arena, drop->blame.suspects.items[0].commit))
            : "limit";

    finding->chart =
        chart_turns(analysis, drop->group, drop->series, &drop->during,
                    arena_printf(arena, "%s %s → %" PRId64, what, from, drop->new_limit));
    diagnosis_add_drop_data(finding, drop);
    diagnosis_cite_hits(analysis, finding, &drop->during, 1);
    blame_explain(analysis, finding, &drop->blame);
    diagnosis_add_leftovers(analysis, finding, &drop->blame, drop->recovery.count > 0);
    cite(analysis, finding, drop);
}
