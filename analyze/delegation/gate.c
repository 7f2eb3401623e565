/* A gate's settings against the record: what calls really cost, and where compaction strikes. */
#include "analyze/delegation/delegation.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LARGE_READ_LINES = 500,
    LARGE_DIFF_LINES = 1000,
    LEAST_COMPACTIONS_TO_JUDGE = 3,
    MARGIN_PERCENT = 5
};

void study_count_call(struct study *study, const struct operation *call)
{
    const bool is_large[COST_KEY_COUNT] = {
        [COST_FULL_CI] = call->is_unfiltered,
        [COST_PR_COMMENTS] = true,
        [COST_MULTI_FILE_SEARCH] = true,
        [COST_GIT_DIFF_LARGE] = call->lines > LARGE_DIFF_LINES,
        [COST_LARGE_FILE_ANALYSIS] = call->lines >= LARGE_READ_LINES,
        [COST_TEST_FAILURE_ANALYSIS] = call->has_failed,
    };

    study->calls++;
    /* The result of a call in the background is only a notice that it began. */
    if (call->handover && call->handover->is_background)
        return;
    sample_add(study->scratch, &study->kinds[call->kind], call->tokens);
    for (enum cost_key key = 0; key < COST_KEY_COUNT; key++) {
        if (call->kind == cost_guesses[key].kind && is_large[key])
            sample_add(study->scratch, &study->cases[key], call->tokens);
    }
}

void row_sample(struct row *row, const char *key, const char *title, struct sample *tokens)
{
    row_count(row, key, title, (int64_t)tokens->count);
    row_count(row, "median", "Median", sample_quantile(tokens, 0.5));
    row_count(row, "p90", "90th percentile", sample_quantile(tokens, 0.9));
}

void add_costs(struct study *study)
{
    const char *title = "The gate's cost table against the calls that it stands for";
    struct dataset *kinds = study_add_table(study, study->metrics, "kinds",
                                            "Where context goes, in measured or estimated tokens");
    struct dataset *keys =
        study_add_table(study, study->metrics, "cost_table", study->team.has_gate ? title : NULL);

    for (enum call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        if (study->kinds[kind].count == 0)
            continue;
        struct row *row = dataset_add_row(kinds);

        row_text(row, "kind", "Kind of call", call_kind_name(kind));
        row_sample(row, "calls", "Calls", &study->kinds[kind]);
        row_tokens(row, "tokens", "In all", study->kinds[kind].sum);
    }
    for (enum cost_key key = 0; key < COST_KEY_COUNT && json_array_size(kinds->list) > 0; key++) {
        struct row *row = dataset_add_row(keys);

        row_text(row, "key", "Key", cost_guesses[key].key);
        row_text(row, NULL, "Stands for", cost_guesses[key].stands_for);
        row_count(row, "guess", "Guess", study->team.costs.items[key].tokens);
        row_sample(row, "calls", "Calls", &study->cases[key]);
    }
}

/* The automatic compactions in windows of one size. */
struct window {
    int64_t size; /* may be UNKNOWN */
    bool is_inferred;
    struct sample tokens;
    int64_t before_warn;
    ARRAY(const struct step *) before_critical;
};

struct windows {
    struct window *items;
    size_t count;
    size_t capacity;
};

static bool is_below(int64_t tokens, int64_t window, int64_t percent)
{
    return is_known(window) && (double)tokens * 100 < (double)window * (double)percent;
}

/* Claude's windows come in two sizes, and a compaction strikes near the top of its own. */
static int64_t inferred_window(const char *model, int64_t tokens)
{
    const int64_t window = window_holding(tokens);

    return text_starts_with(text_or(model, ""), "claude") && 2 * tokens > window ? window : UNKNOWN;
}

static void count_compaction(const struct study *study, struct windows *windows,
                             const struct step *step)
{
    const int64_t tokens = step->compaction->tokens_before;
    const int64_t recorded = step->request->thread->context_window;
    const int64_t known = recorded > 0 ? recorded : study->analysis->settings->delegation.window;
    const int64_t size = known > 0 ? known : inferred_window(step->request->model->name, tokens);
    size_t at = 0;

    while (at < windows->count && windows->items[at].size != size)
        at++;
    struct window *window =
        at < windows->count ? &windows->items[at] : ARRAY_PUSH(study->scratch, windows);

    window->size = size;
    window->is_inferred = window->is_inferred || known <= 0;
    sample_add(study->scratch, &window->tokens, tokens);
    window->before_warn += is_below(tokens, size, study->team.levels.context_warn);
    if (is_below(tokens, size, study->team.levels.context_critical))
        *ARRAY_PUSH(study->scratch, &window->before_critical) = step;
}

static void row_window(struct row *row, const struct delegation_rule *levels, struct window *window)
{
    const bool has_size = is_known(window->size);

    row_count(row, "window", "Window", window->size);
    row_flag(row, NULL, "Inferred", has_size && window->is_inferred ? 1 : UNKNOWN);
    row_count(row, "count", "Compactions", (int64_t)window->tokens.count);
    row_tokens(row, "lowest", "Earliest", sample_quantile(&window->tokens, 0));
    row_tokens(row, "median", "Median", sample_quantile(&window->tokens, 0.5));
    row_count(row, "before_warn",
              arena_printf(row->arena, "Below %" PRId64 "%%", levels->context_warn),
              has_size ? window->before_warn : UNKNOWN);
    row_count(row, "before_critical",
              arena_printf(row->arena, "Below %" PRId64 "%%", levels->context_critical),
              has_size ? (int64_t)window->before_critical.count : UNKNOWN);
}

static void judge_critical_level(const struct study *study, struct window *window)
{
    struct arena *arena = study->arena;
    const struct rate early = { (int64_t)window->before_critical.count,
                                (int64_t)window->tokens.count };

    if (early.hits < LEAST_COMPACTIONS_TO_JUDGE || 2 * early.hits <= early.total)
        return;
    const int64_t level = study->team.levels.context_critical;
    const int64_t lowest_percent = sample_quantile(&window->tokens, 0) * 100 / window->size;
    struct finding *finding = study_add_finding(
        study, "delegation-warning-too-late", arena_printf(arena, "window %" PRId64, window->size),
        arena_printf(arena, "Compaction strikes before the gate's %" PRId64 "%% level", level));

    finding->p = rate_above_half_p(early);
    finding->summary = arena_printf(
        arena, "In a window of %s, %s automatic compactions came below it, from %" PRId64 "%% on.",
        phrase_count(arena, window->size, "token"), phrase_of(arena, early.hits, early.total),
        lowest_percent);
    finding->cause = "The agent keeps part of the window free, and compacts before it is full.";
    finding->fix = arena_printf(
        arena, "Lower the critical level to %" PRId64 "%%, and keep the warning level below it.",
        larger(lowest_percent / MARGIN_PERCENT, 1) * MARGIN_PERCENT);
    if (window->is_inferred)
        finding->caveat = "The window was inferred from the model and the contexts.";
    member_set_integer(finding->data, "level_percent", level);
    member_set_integer(finding->data, "lowest_percent", lowest_percent);
    for (size_t i = 0; i < window->before_critical.count && i < MOST_CITED; i++) {
        const struct step *step = window->before_critical.items[i];
        const char *tokens = phrase_count(arena, step->compaction->tokens_before, "token");

        finding_add_evidence(arena, finding, step->request->thread->place.file,
                             step->compaction->line,
                             arena_printf(arena, "compacted at %s", tokens));
    }
}

void add_compactions(const struct study *study)
{
    struct dataset *table =
        study_add_table(study, study->metrics, "compactions", "Where automatic compaction strikes");
    struct windows windows = { 0 };

    for (size_t i = 0; i < study->conversations.count; i++) {
        const struct conversation *conversation = &study->conversations.items[i];

        for (size_t j = 0; j < conversation->steps.count; j++) {
            const struct compaction *compaction = conversation->steps.items[j].compaction;

            if (compaction && !compaction->is_manual && compaction->tokens_before > 0)
                count_compaction(study, &windows, &conversation->steps.items[j]);
        }
    }
    for (size_t i = 0; i < windows.count; i++) {
        row_window(dataset_add_row(table), &study->team.levels, &windows.items[i]);
        if (study->team.has_gate)
            judge_critical_level(study, &windows.items[i]);
    }
}
