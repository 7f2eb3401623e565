#include "analyze/turn_limits/diagnosis.h"

#include <math.h>

#include "analyze/policy/status.h"
#include "analyze/turn_limits/configured.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_TASKS_NAMED = 3,
    MOST_PLACES_NAMED = 5
};

bool run_may_be_cut_off(const struct run *run)
{
    if (is_known(run->hit) && (run->hit == 1 || is_known(run->limit)))
        return run->hit == 1;
    const bool has_other_cause =
        run->failure_reason && !text_equal(run->failure_reason, "no_report");

    return !is_known(run->limit) && text_equal(run->outcome, "error") && !has_other_cause &&
           progress_of(run->attempt_status) != PROGRESS_DONE;
}

struct loss {
    int64_t runs;
    int64_t hits;
    int64_t duration_ms;
    int64_t tokens;
    double cost_usd;
    struct strings failed_tasks;
};

/* What the runs that were cut off took, as far as it is recorded. */
static struct loss add_up_loss(struct arena *arena, const struct runs *runs)
{
    struct loss loss = { .duration_ms = UNKNOWN, .tokens = UNKNOWN, .cost_usd = NAN };

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        if (!run_may_be_cut_off(run))
            continue;
        loss.runs++;
        loss.hits += run->hit == 1;
        loss.duration_ms = sum_known(loss.duration_ms, run->duration_ms);
        loss.tokens = sum_known(loss.tokens, run->tokens);
        if (!isnan(run->cost_usd))
            loss.cost_usd = (isnan(loss.cost_usd) ? 0 : loss.cost_usd) + run->cost_usd;
        if (run->task && progress_of(run->attempt_status) == PROGRESS_FAILED)
            strings_add_once(arena, &loss.failed_tasks, run->task);
    }
    return loss;
}

static const char *describe_loss(struct arena *arena, const struct loss *loss)
{
    struct strings spent = { 0 };
    struct buf text = { 0 };

    if (loss->duration_ms > 0)
        strings_add(arena, &spent, phrase_duration(arena, loss->duration_ms));
    if (is_known(loss->tokens))
        strings_add(arena, &spent,
                    arena_printf(arena, "%s tokens", phrase_magnitude(arena, loss->tokens)));
    if (!isnan(loss->cost_usd))
        strings_add(arena, &spent, phrase_dollars(arena, loss->cost_usd));
    buf_printf(&text, "%s %s", phrase_count(arena, loss->runs, "run"),
               loss->hits == loss->runs ? "ended at the limit" : "failed");
    if (spent.count > 0)
        buf_printf(&text, ", after at least %s", phrase_list(arena, &spent, spent.count));
    if (loss->failed_tasks.count > 0)
        buf_printf(&text, ", and %s did not get done",
                   phrase_list(arena, &loss->failed_tasks, MOST_TASKS_NAMED));
    buf_putc(&text, '.');
    return buf_finish(&text, arena);
}

static void record_loss(struct arena *arena, struct finding *finding, const struct runs *affected)
{
    const struct loss loss = add_up_loss(arena, affected);
    json_t *data = member_add_object(finding->data, "cost");

    finding->cost = loss.runs > 0 ? describe_loss(arena, &loss) : NULL;
    finding->weight = (double)loss.runs;
    finding->tasks = loss.failed_tasks;
    member_set_integer(data, "runs", loss.runs);
    member_set_integer(data, "duration_ms", loss.duration_ms);
    member_set_integer(data, "tokens", loss.tokens);
    member_set_real(data, "usd", loss.cost_usd);
    member_set_texts(data, "tasks", &loss.failed_tasks);
}

static struct finding *begin(struct analysis *analysis, struct run_group *group, const char *rule,
                             const struct runs *affected, const char *key)
{
    struct arena *arena = analysis->arena;
    struct finding *finding =
        analysis_add_finding(analysis, rule, group->project, project_key(arena, group->key, key));
    const struct place *first = affected->count > 0 ? &runs_first(affected)->place : NULL;

    finding->subject = run_group_name(analysis, group);
    member_set_text(finding->data, "role", group->role);
    member_set_text(finding->data, "path", group->path);
    member_set_time(finding->data, "began",
                    first && first->clock == CLOCK_DATED ? first->time_ms : UNKNOWN);
    record_loss(arena, finding, affected);
    *ARRAY_PUSH(arena, &group->findings) = finding;
    return finding;
}

static const char *caveat_for(const struct runs *affected)
{
    const struct run *first = runs_first(affected);

    if (first->place.clock == CLOCK_MTIME)
        return "These runs record no time, so their order rests on the files' mtimes and names. "
               "Import with --time, or commit the files, to date them.";
    if (first->place.clock == CLOCK_NONE)
        return "These runs record no time, so they are taken in the order given.";
    for (size_t i = 0; i < affected->count; i++) {
        if (affected->items[i]->limit_basis == LIMIT_INFERRED)
            return "Only the runs that were stopped show their limit; that of the others is "
                   "inferred. "
                   "Import with --turn-limit to record it.";
        if (affected->items[i]->limit_basis == LIMIT_CONFIGURED)
            return "The runs that do not record their limit were given the repository's setting at "
                   "the time.";
    }
    return NULL;
}

struct finding *diagnosis_begin_keyed(struct analysis *analysis, struct run_group *group,
                                      const char *rule, const struct runs *affected,
                                      const char *key)
{
    struct finding *finding = begin(analysis, group, rule, affected, key);

    finding->caveat = caveat_for(affected);
    return finding;
}

struct finding *diagnosis_begin(struct analysis *analysis, struct run_group *group,
                                const char *rule, const struct runs *affected)
{
    return diagnosis_begin_keyed(analysis, group, rule, affected, runs_first(affected)->place.id);
}

struct finding *diagnosis_begin_lasting(struct analysis *analysis, struct run_group *group,
                                        const char *rule, const struct runs *affected,
                                        int64_t limit)
{
    return begin(analysis, group, rule, affected, phrase_number(analysis->arena, limit));
}

void diagnosis_add_leftovers(const struct analysis *analysis, struct finding *finding,
                             const struct blame *blame, bool is_after_fix)
{
    struct arena *arena = analysis->arena;
    json_t *leftovers = member_add_array(finding->data, "leftovers");
    struct strings places = { 0 };
    /* Until someone tries a fix, the one line to change mends all that follows from it. */
    const bool is_one_change = finding->snippet && !is_after_fix;

    for (size_t i = 0; i < blame->leftovers.count; i++) {
        const struct limit_site *site = &blame->leftovers.items[i];
        json_t *leftover = array_add_object(leftovers);

        member_set_text(leftover, "file", site->file);
        member_set_integer(leftover, "line", site->line);
        if (is_one_change && site->follows_suspect)
            continue;
        strings_add(arena, &places, arena_printf(arena, "%s:%" PRId64, site->file, site->line));
        finding_add_evidence(
            arena, finding, site->file, site->line,
            arena_printf(arena, "%s is still set from %s", site->key, site->value));
    }
    if (places.count > 0)
        finding->fix = arena_printf(arena, "%s %s limit is still set from the same value at %s.",
                                    finding->fix, finding->is_resolved ? "But the" : "The",
                                    phrase_list(arena, &places, MOST_PLACES_NAMED));
}

void diagnosis_cite_run(const struct analysis *analysis, struct finding *finding,
                        const struct run *run, const char *what)
{
    struct buf note = { 0 };

    buf_puts(&note, what);
    if (is_known(run->turns))
        buf_printf(&note, ": %s", phrase_count(analysis->arena, run->turns, "turn"));
    if (is_known(run_known_limit(run)))
        buf_printf(&note, " under a limit of %" PRId64, run->limit);
    analysis_cite(analysis, finding, &run->place, buf_finish(&note, analysis->arena));
}

void diagnosis_cite_hits(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, size_t most)
{
    for (size_t i = 0, cited = 0; i < runs->count && cited < most; i++) {
        const struct run *run = runs->items[i];

        if (!run_may_be_cut_off(run))
            continue;
        const char *what = cited++ ? "hit" : "first hit";

        diagnosis_cite_run(analysis, finding, run,
                           run->hit == 1 ? what : "failed, with no limit on record");
    }
}

void diagnosis_cite_last(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, const char *what)
{
    for (size_t i = runs->count; i-- > 0;) {
        if (is_known(runs->items[i]->turns)) {
            diagnosis_cite_run(analysis, finding, runs->items[i], what);
            return;
        }
    }
}

void diagnosis_cite_setting(const struct analysis *analysis, struct finding *finding,
                            const struct run_group *group)
{
    const struct configured_limit *setting = group->setting;

    if (setting)
        finding_add_evidence(
            analysis->arena, finding, setting->file, setting->line,
            arena_printf(analysis->arena, "%s is %s", setting->key, setting->value));
}

void diagnosis_cite_outer_limit(const struct analysis *analysis, struct finding *finding,
                                const struct runs *runs)
{
    const struct run *best = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        if (is_known(run->outer_limit) && (!best || status_is_out_of_rounds(run->attempt_status)))
            best = run;
    }
    if (!best)
        return;
    const char *note =
        arena_printf(analysis->arena, "the outer limit was %s%s",
                     phrase_count(analysis->arena, best->outer_limit, "round"),
                     status_is_out_of_rounds(best->attempt_status) ? ", all used" : "");

    finding_add_evidence(analysis->arena, finding, best->attempt_file, best->attempt_line, note);
}
