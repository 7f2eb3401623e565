/* The reviews in a state of generation A to C or of the design: rounds, verdicts and overrides. */
#include "base/text.h"
#include "ingest/formats/gate/gate.h"
#include "ingest/formats/severities.h"

#define REVIEW_SUFFIX "_review"

/* An entry of the history. It is put last, since a current verdict may name its reviewer. */
struct round {
    const json_t *entry;
    struct fact review;
};

struct history {
    const struct gate_snapshot *snapshot;
    ARRAY(struct round) rounds;
};

static void add_issue(struct import *import, const json_t *given, json_t *issues)
{
    const char *written = member_text(given, "severity");
    const char *word =
        written ? text_lower(import->arena, text_trim(import->arena, written)) : NULL;
    const char *summary = text_or(member_text(given, "summary"), json_string_value(given));
    const char *file = member_text(given, "file");
    const bool is_severity = text_is_one_of(word, issue_severities);
    const int64_t line = import_integer(import, given, "line");
    json_t *issue = array_add_object(issues);

    member_set_text(issue, "severity", is_severity ? word : "unknown");
    member_set_text(issue, "label", is_severity ? NULL : import_title(import, word));
    member_set_text(issue, "summary", import_title(import, summary));
    member_set_text(issue, "file", file ? import_path(import, file) : NULL);
    member_set_integer(issue, "line", import_line_number(line));
}

/* No command of a built gate fills the list, so there an empty one says nothing. */
static void read_issues(struct import *import, struct fact *review, const json_t *record,
                        bool is_designed)
{
    const json_t *list = member(record, "issues");
    const json_t *given = NULL;

    if (list && !json_is_array(list))
        import_warn(import, import_line(import, record), "'issues' is not a list");
    if (!json_is_array(list) || (json_array_size(list) == 0 && !is_designed))
        return;
    json_t *issues = json_array();

    MEMBER_FOREACH(given, record, "issues")
        add_issue(import, given, issues);
    fact_set_list(review, "issues", import->arena, issues);
}

static struct round *last_round(const struct history *history)
{
    return history->rounds.count > 0 ? &history->rounds.items[history->rounds.count - 1] : NULL;
}

/* The time is taken as it is written, so that the name is the same in every time zone. */
static const char *series_name(struct arena *arena, const json_t *first_entry)
{
    const int64_t time_ms = member_time(first_entry, "timestamp", ZONE_UTC);
    const int length = (int)strlen("2025-11-10 18:57");

    if (!is_known(time_ms))
        return NULL;
    return arena_printf(arena, "pull request of %.*s", length, timestamp_minute(arena, time_ms));
}

static bool starts_series(const struct round *previous, const struct fact *review)
{
    if (!previous)
        return true;
    /* A first round that was never answered is being asked for again. */
    const bool is_asked_again = fact_integer(&previous->review, "iteration") == 1 &&
                                text_equal(fact_text(&previous->review, "verdict"), "pending");

    return fact_integer(review, "iteration") == 1 && !is_asked_again;
}

static void add_round(struct history *history, const json_t *entry, bool is_designed)
{
    static const struct member_map round_members[] = { { "iteration", "iteration" }, { 0 } };
    struct import *import = history->snapshot->import;
    const struct fact dated =
        gate_dated_fact(import, "review", entry, "round", is_designed ? ZONE_LOCAL : ZONE_UTC);
    struct fact review = gate_review(import, fact_text(&dated, "id"), "round", entry);
    const struct round *previous = last_round(history);

    fact_set_integer(&review, "time", fact_integer(&dated, "time"));
    fact_set_text(&review, "scope", "pr");
    import_members(import, &review, entry, round_members, ZONE_UTC);
    fact_set_text(&review, "subject",
                  starts_series(previous, &review) ? series_name(import->arena, entry)
                                                   : fact_text(&previous->review, "subject"));
    if (is_designed)
        fact_set_text(&review, "task", history->snapshot->component);
    read_issues(import, &review, entry, is_designed);
    *ARRAY_PUSH(import->arena, &history->rounds) = (struct round){ entry, review };
}

static void add_rounds(struct history *history, const char *path, bool is_designed)
{
    struct import *import = history->snapshot->import;
    const json_t *state = history->snapshot->state;
    const json_t *entry = NULL;

    if (member(state, path) && !json_is_array(member(state, path)))
        import_warn(import, import_line(import, state), "'%s' is not a list", path);
    MEMBER_FOREACH(entry, state, path) {
        if (json_is_object(entry))
            add_round(history, entry, is_designed);
        else
            import_warn(import, import_line(import, state), "a review round is not an object");
    }
}

/* The latest round that holds this verdict, or NULL. */
static struct round *round_with(const struct history *history, const json_t *verdict)
{
    for (size_t i = history->rounds.count; i-- > 0;) {
        if (gate_is_same_verdict(history->rounds.items[i].entry, verdict))
            return &history->rounds.items[i];
    }
    return NULL;
}

/* Whether the member is one reviewer's own verdict, such as `codex_review`. */
static bool is_named_verdict(const char *key, const json_t *value)
{
    return text_ends_with(key, REVIEW_SUFFIX) && !text_equal(key, "zen_review") &&
           !text_equal(key, "unified_review") && gate_is_verdict(value);
}

/* A round keeps the first of its two verdicts. This is the latest that kept a current one. */
static const struct round *answered_round(const struct history *history)
{
    const struct round *latest = NULL;
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(history->snapshot->state, key, value) {
        const struct round *round =
            is_named_verdict(key, value) ? round_with(history, value) : NULL;

        if (round && (!latest || round > latest))
            latest = round;
    }
    return latest;
}

static void join_series(struct fact *review, const struct round *round, bool is_of_round)
{
    fact_set_text(review, "scope", "pr");
    fact_set_text(review, "subject", fact_text(&round->review, "subject"));
    fact_set_text(review, "task", fact_text(&round->review, "task"));
    if (is_of_round)
        fact_set_integer(review, "iteration", fact_integer(&round->review, "iteration"));
}

static void set_scope(const struct history *history, struct fact *review, const json_t *verdict)
{
    const struct gate_snapshot *snapshot = history->snapshot;
    const struct round *answered = answered_round(history);
    /* `zen_review` repeats the latest verdict; an earlier one may be left from another round. */
    const bool is_latest = gate_is_same_verdict(verdict, member(snapshot->state, "zen_review"));

    if (member_text(verdict, "staged_hash")) {
        fact_set_text(review, "scope", "commit");
        fact_set_text(review, "task", snapshot->component);
    } else if (snapshot->shape == GATE_DESIGN && last_round(history)) {
        join_series(review, last_round(history), true);
    } else if (answered && !text_same_word(snapshot->step, "plan-review")) {
        join_series(review, answered, is_latest);
    } else {
        gate_scope_by_step(snapshot, review);
    }
}

/* Gives the id of the review that holds the verdict. */
static const char *put_verdict(struct history *history, const char *reviewer, const json_t *verdict)
{
    struct import *import = history->snapshot->import;
    struct round *round = round_with(history, verdict);

    if (round && !fact_text(&round->review, "reviewer")) {
        fact_set_text(&round->review, "reviewer", reviewer);
        return fact_text(&round->review, "id");
    }
    struct fact review =
        gate_verdict(import, reviewer, verdict, member_text(verdict, "staged_hash"));

    set_scope(history, &review, verdict);
    read_issues(import, &review, verdict, history->snapshot->shape == GATE_DESIGN);
    import_put(import, &review, import_line(import, verdict));
    return fact_text(&review, "id");
}

static void put_verdicts(struct history *history)
{
    struct import *import = history->snapshot->import;
    const json_t *zen = member(history->snapshot->state, "zen_review");
    const char *review_id = NULL;
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(history->snapshot->state, key, value) {
        if (!is_named_verdict(key, value))
            continue;
        const char *name = arena_strndup(import->arena, key, strlen(key) - strlen(REVIEW_SUFFIX));

        review_id = put_verdict(history, name, value);
    }
    /* Beside named verdicts it only repeats one of them. */
    if (!review_id && gate_is_verdict(zen))
        review_id = put_verdict(history, "zen", zen);
    if (!review_id && last_round(history))
        review_id = fact_text(&last_round(history)->review, "id");
    if (json_object_size(member(zen, "override")) > 0)
        gate_put_override(import, member(zen, "override"), "review", review_id);
}

/*
 * The override stays while later rounds are added. It is about the last round that has its
 * iteration and came before it. A time without a zone may be hours off, so it only breaks ties.
 */
static const char *overridden_round(const struct history *history, const json_t *override)
{
    const int64_t time_ms = known_or(member_time(override, "timestamp", ZONE_LOCAL), INT64_MAX);
    const int64_t iteration = member_integer(override, "iteration");
    const char *id = NULL;

    for (size_t i = 0; i < history->rounds.count; i++) {
        const struct fact *review = &history->rounds.items[i].review;

        if (is_known(iteration) && fact_integer(review, "iteration") != iteration)
            continue;
        if (!id || fact_integer(review, "time") <= time_ms)
            id = fact_text(review, "id");
    }
    return id;
}

void gate_put_reviews(const struct gate_snapshot *snapshot)
{
    struct import *import = snapshot->import;
    struct history history = { .snapshot = snapshot };
    const json_t *override = member(snapshot->state, "unified_review.override");

    add_rounds(&history, "unified_review.history", false);
    add_rounds(&history, "review_history", true);
    add_rounds(&history, "review.history", true);
    put_verdicts(&history);
    if (json_object_size(override) > 0)
        gate_put_override(import, override, "review", overridden_round(&history, override));
    for (size_t i = 0; i < history.rounds.count; i++) {
        struct round *round = &history.rounds.items[i];

        import_put(import, &round->review, import_line(import, round->entry));
    }
}
