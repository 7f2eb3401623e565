/* Where automatic compaction really strikes, beside the levels that are meant to warn of it. */
#include "analyze/delegation/study.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_COMPACTIONS_TO_JUDGE = 3,
    MOST_CITED = 5,
    MARGIN_PERCENT = 5
};

struct strike {
    const struct conversation *conversation;
    const struct compaction *compaction;
};

/* The compactions in windows of one size. */
struct strikes {
    int64_t window; /* may be UNKNOWN */
    bool is_inferred;
    struct sample tokens;
    int64_t before_warn;
    int64_t before_critical;
    ARRAY(struct strike) early;
};

struct strikes_by_window {
    struct strikes *items;
    size_t count;
    size_t capacity;
};

/* Claude's windows come in two sizes, and a compaction strikes near the top of its own. */
static int64_t inferred_window(const struct step *step, int64_t tokens)
{
    if (!text_starts_with(text_or(step->request->model->name, ""), "claude"))
        return UNKNOWN;
    const int64_t window = tokens > USUAL_WINDOW ? LARGE_WINDOW : USUAL_WINDOW;

    return 2 * tokens > window ? window : UNKNOWN;
}

static struct strikes *strikes_in(struct arena *arena, struct strikes_by_window *all,
                                  int64_t window)
{
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].window == window)
            return &all->items[i];
    }
    struct strikes *strikes = ARRAY_PUSH(arena, all);

    strikes->window = window;
    return strikes;
}

static bool is_below(int64_t tokens, int64_t window, int64_t percent)
{
    return is_known(window) && (double)tokens * 100 < (double)window * (double)percent;
}

static void count_strike(const struct study *study, struct strikes_by_window *all,
                         const struct conversation *conversation, const struct step *step)
{
    struct arena *scratch = &study->history->arena;
    const int64_t tokens = step->compaction->tokens_before;
    const int64_t known = conversation->thread->context_window > 0
                              ? conversation->thread->context_window
                              : study->analysis->settings->delegation.window;
    const int64_t window = known > 0 ? known : inferred_window(step, tokens);
    struct strikes *strikes = strikes_in(scratch, all, window);

    sample_add(scratch, &strikes->tokens, tokens);
    strikes->is_inferred = strikes->is_inferred || known <= 0;
    strikes->before_warn += is_below(tokens, window, study->team.levels.context_warn);
    if (is_below(tokens, window, study->team.levels.context_critical)) {
        strikes->before_critical++;
        *ARRAY_PUSH(scratch, &strikes->early) = (struct strike){ conversation, step->compaction };
    }
}

static struct strikes_by_window count_strikes(const struct study *study)
{
    struct strikes_by_window all = { 0 };

    for (size_t i = 0; i < study->project->conversations.count; i++) {
        const struct conversation *conversation = study->project->conversations.items[i];

        for (size_t j = 0; j < conversation->steps.count; j++) {
            const struct step *step = conversation->steps.items[j];

            if (step->compaction && !step->compaction->is_manual &&
                step->compaction->tokens_before > 0)
                count_strike(study, &all, conversation, step);
        }
    }
    return all;
}

static const char *level_phrase(struct arena *arena, struct strikes *strikes, double quantile)
{
    const int64_t tokens = sample_quantile(&strikes->tokens, quantile);

    if (!is_known(strikes->window))
        return phrase_magnitude(arena, tokens);
    return arena_printf(arena, "%s (%s)", phrase_magnitude(arena, tokens),
                        phrase_percent(arena, (double)tokens / (double)strikes->window));
}

static void add_row(struct arena *arena, struct table *table, json_t *entry,
                    struct strikes *strikes)
{
    const bool has_window = is_known(strikes->window);

    table_add(arena, table,
              has_window ? arena_printf(arena, "%s%s", phrase_number(arena, strikes->window),
                                        strikes->is_inferred ? " (inferred)" : "")
                         : "not recorded");
    table_add(arena, table, phrase_number(arena, (int64_t)strikes->tokens.count));
    table_add(arena, table, level_phrase(arena, strikes, 0));
    table_add(arena, table, level_phrase(arena, strikes, 0.5));
    table_add(arena, table, has_window ? phrase_number(arena, strikes->before_warn) : NULL);
    table_add(arena, table, has_window ? phrase_number(arena, strikes->before_critical) : NULL);
    member_set_integer(entry, "window", strikes->window);
    member_set_integer(entry, "count", (int64_t)strikes->tokens.count);
    member_set_integer(entry, "lowest", sample_quantile(&strikes->tokens, 0));
    member_set_integer(entry, "median", sample_quantile(&strikes->tokens, 0.5));
    member_set_integer(entry, "before_warn", has_window ? strikes->before_warn : UNKNOWN);
    member_set_integer(entry, "before_critical", has_window ? strikes->before_critical : UNKNOWN);
}

static void report_late_warning(const struct study *study, struct strikes *strikes)
{
    struct arena *arena = study->analysis->arena;
    const int64_t level = study->team.levels.context_critical;
    const int64_t lowest = sample_quantile(&strikes->tokens, 0) * 100 / strikes->window;
    const int64_t advised = larger(lowest / MARGIN_PERCENT * MARGIN_PERCENT, MARGIN_PERCENT);
    struct finding *finding =
        study_add_finding(study, "delegation-warning-too-late",
                          arena_printf(arena, "window %" PRId64, strikes->window));

    finding->p = rate_above_half_p(
        (struct rate){ strikes->before_critical, (int64_t)strikes->tokens.count });
    finding->title = study_title(
        study,
        arena_printf(arena, "Compaction strikes before the gate's %" PRId64 "%% level", level));
    finding->summary = arena_printf(
        arena, "In a window of %s, %s automatic compactions came below it. The earliest was at %s.",
        phrase_count(arena, strikes->window, "token"),
        phrase_of(arena, strikes->before_critical, (int64_t)strikes->tokens.count),
        level_phrase(arena, strikes, 0));
    finding->cause = "The agent keeps part of the window free, and compacts before it is full.";
    finding->fix = arena_printf(
        arena, "Lower the critical level to %" PRId64 "%%, and keep the warning level below it.",
        advised);
    if (strikes->is_inferred)
        finding->caveat =
            "The window is not recorded, and was inferred from the model and the contexts.";
    member_set_integer(finding->data, "level_percent", level);
    member_set_integer(finding->data, "lowest_percent", lowest);
    for (size_t i = 0; i < strikes->early.count && i < MOST_CITED; i++) {
        const struct strike *strike = &strikes->early.items[i];

        finding_add_evidence(
            arena, finding, strike->conversation->thread->place.file, strike->compaction->line,
            arena_printf(arena, "compacted at %s",
                         phrase_count(arena, strike->compaction->tokens_before, "token")));
    }
}

void add_compactions(struct study *study)
{
    struct arena *arena = study->analysis->arena;
    const struct strikes_by_window all = count_strikes(study);
    struct table *table = section_add_table(
        arena, study->section, study_title(study, "Where automatic compaction strikes"),
        arena_printf(arena,
                     "Window|>Compactions|>Earliest|>Median|>Below %" PRId64 "%%|>Below %" PRId64
                     "%%",
                     study->team.levels.context_warn, study->team.levels.context_critical));
    json_t *list = member_add_array(study->metrics, "compactions");

    for (size_t i = 0; i < all.count; i++) {
        struct strikes *strikes = &all.items[i];

        add_row(arena, table, array_add_object(list), strikes);
        if (study->team.has_gate && strikes->before_critical >= LEAST_COMPACTIONS_TO_JUDGE &&
            2 * strikes->before_critical > (int64_t)strikes->tokens.count)
            report_late_warning(study, strikes);
    }
}
