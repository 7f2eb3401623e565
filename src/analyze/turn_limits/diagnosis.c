#include "analyze/turn_limits/diagnosis.h"

#include <math.h>

#include "analyze/rules/status.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_TASKS_NAMED = 3
};

struct loss {
    int64_t runs;
    int64_t duration_ms;
    int64_t tokens;
    double cost_usd;
    struct strings failed_tasks;
};

/* What the runs that hit the limit took, as far as it is recorded. */
static struct loss add_up_loss(struct arena *arena, const struct runs *runs)
{
    struct loss loss = { .duration_ms = UNKNOWN, .tokens = UNKNOWN, .cost_usd = NAN };

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        if (run->hit != 1)
            continue;
        loss.runs++;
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
    buf_printf(&text, "%s ended at the limit", phrase_count(arena, loss->runs, "run"));
    if (spent.count > 0)
        buf_printf(&text, ", after at least %s", phrase_list(arena, &spent, spent.count));
    if (loss->failed_tasks.count > 0)
        buf_printf(&text, ", and %s failed",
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
    member_set_integer(data, "runs", loss.runs);
    member_set_integer(data, "duration_ms", loss.duration_ms);
    member_set_integer(data, "tokens", loss.tokens);
    member_set_real(data, "usd", loss.cost_usd);
}

struct finding *diagnosis_begin(struct analysis *analysis, struct run_group *group,
                                const char *rule, const struct runs *affected)
{
    struct arena *arena = analysis->arena;
    const struct place *first = &affected->items[0]->place;
    struct finding *finding = analysis_add_finding(analysis, rule, group->project,
                                                   project_key(arena, group->key, first->id));

    finding->subject = run_group_name(analysis, group);
    if (first->clock == CLOCK_MTIME)
        finding->caveat = "These runs record no time, so their order rests on the files' mtimes "
                          "and names. Import with --time, or commit the files, to date them.";
    else if (first->clock == CLOCK_NONE)
        finding->caveat = "These runs record no time, so they are taken in the order given.";
    member_set_text(finding->data, "role", group->role);
    member_set_text(finding->data, "path", group->path);
    member_set_time(finding->data, "began", first->clock == CLOCK_DATED ? first->time_ms : UNKNOWN);
    record_loss(arena, finding, affected);
    *ARRAY_PUSH(arena, &group->findings) = finding;
    return finding;
}

static const char *describe_run(struct arena *arena, const struct run *run)
{
    const char *turns = is_known(run->turns) ? phrase_count(arena, run->turns, "turn") : "stopped";

    if (!is_known(run->limit))
        return turns;
    return arena_printf(arena, "%s under a limit of %" PRId64, turns, run->limit);
}

void diagnosis_cite_hits(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, size_t most)
{
    for (size_t i = 0, cited = 0; i < runs->count && cited < most; i++) {
        if (runs->items[i]->hit == 1) {
            analysis_cite(analysis, finding, &runs->items[i]->place,
                          arena_printf(analysis->arena, "%s: %s", cited++ ? "hit" : "first hit",
                                       describe_run(analysis->arena, runs->items[i])));
        }
    }
}

void diagnosis_cite_last(const struct analysis *analysis, struct finding *finding,
                         const struct runs *runs, const char *when)
{
    for (size_t i = runs->count; i-- > 0;) {
        const struct run *run = runs->items[i];

        if (is_known(run->turns)) {
            analysis_cite(
                analysis, finding, &run->place,
                arena_printf(analysis->arena, "%s: %s", when, describe_run(analysis->arena, run)));
            return;
        }
    }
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
