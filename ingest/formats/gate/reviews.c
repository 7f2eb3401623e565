/* The reviews in a gate's state. Generation D dates its verdicts; the others keep rounds. */
#include "ingest/formats/gate/gate.h"

enum {
    /* Each verdict takes a command of its own, and no two commands finish this close together. */
    ONE_STAMPING_MS = 5
};

static const char *continuation_id(const json_t *record)
{
    const char *id = member_text(record, "continuation_id");

    return is_any(id, "n/a|none|null") ? NULL : id;
}

void gate_fill_review(struct import *import, struct fact *review, const char *record_kind,
                      const json_t *record)
{
    fact_set_text(review, "record", record_kind);
    fact_set_text(review, "continuation_id", continuation_id(record));
    fact_set_text(review, "group", continuation_id(record));
    fill(import, review, "verdict", record, "status");
}

/* A current verdict. The mark is the member that tells one reviewer's equal verdicts apart. */
static struct fact new_verdict(struct import *import, const char *reviewer, const json_t *record,
                               const char *mark)
{
    struct arena *arena = import->arena;
    const char *identity =
        arena_printf(arena, "%s\n%s\n%s", text_or(continuation_id(record), ""),
                     member_text(record, "status"), text_or(any_text(record, mark), ""));
    const char *label = hash_label(arena, hash_text(0, identity));
    struct fact review = fact_new("review", arena_printf(arena, "gate/%s/%s", reviewer, label));

    gate_fill_review(import, &review, "verdict", record);
    fact_set_text(&review, "reviewer", reviewer);
    return review;
}

static bool is_verdict(const json_t *record)
{
    return member_text(record, "status") && !member_is(record, "status", "not_requested");
}

static bool is_same_verdict(const json_t *a, const json_t *b)
{
    return continuation_id(a) && text_equal(continuation_id(a), continuation_id(b)) &&
           member_is(a, "status", member_text(b, "status"));
}

/* Says that a verdict is about the current component: its plan or its commit, by the step. */
static void scope_by_step(const struct gate_snapshot *snapshot, struct fact *review)
{
    fact_set_text(review, "scope", is_any(snapshot->step, "plan|plan-review") ? "plan" : "commit");
    fact_set_text(review, "task", snapshot->component);
}

/* No command of a built gate fills the list, so there an empty one says nothing. */
static void read_issues(struct import *import, struct fact *review, const json_t *record,
                        bool is_designed)
{
    const json_t *list = member(record, "issues");
    json_t *issues = json_is_array(list) && is_designed ? json_array() : NULL;
    const json_t *given = NULL;

    if (list && !json_is_array(list))
        WARN_AT(import, record, "'issues' is not a list");
    MEMBER_FOREACH(given, record, "issues") {
        const char *word =
            text_lower(import->arena, import_title(import, member_text(given, "severity")));
        struct issue issue = {
            .summary = text_or(member_text(given, "summary"), json_string_value(given)),
            .file = member_text(given, "file"),
            .line = import_integer(import, given, "line"),
        };

        *(is_any(word, SEVERITIES) ? &issue.severity : &issue.label) = word;
        issue_add(import, &issues, issue);
    }
    fact_set_list(review, "issues", import->arena, issues);
}

static struct round *last_round(const struct gate_snapshot *snapshot)
{
    return snapshot->rounds.count > 0 ? &snapshot->rounds.items[snapshot->rounds.count - 1] : NULL;
}

/* A series is named by its first time as that is written, so alike in every time zone. */
static const char *series_of(struct arena *arena, const struct round *round,
                             const struct round *previous)
{
    const int64_t time_ms = member_time(round->entry, "timestamp", ZONE_UTC);
    /* A first round that was never answered is being asked for again. */
    const bool is_asked_again = previous && fact_integer(&previous->review, "iteration") == 1 &&
                                text_equal(fact_text(&previous->review, "verdict"), "pending");

    if (previous && (fact_integer(&round->review, "iteration") != 1 || is_asked_again))
        return fact_text(&previous->review, "subject");
    if (!is_known(time_ms))
        return NULL;
    return arena_printf(arena, "pull request of %.16s", timestamp_minute(arena, time_ms));
}

static void add_rounds(struct gate_snapshot *snapshot, const char *path, bool is_designed)
{
    struct import *import = snapshot->import;
    const enum zone zone = is_designed ? ZONE_LOCAL : ZONE_UTC;
    const json_t *entry = NULL;

    for (size_t i = 0; (entry = next_object(import, snapshot->state, path, &i));) {
        struct round round = { entry, gate_dated_fact(import, "review", entry, "round", zone) };
        struct fact *review = &round.review;

        gate_fill_review(import, review, "round", entry);
        fill(import, review, "iteration", entry, "iteration");
        fact_set_text(review, "scope", "pr");
        fact_set_text(review, "subject", series_of(import->arena, &round, last_round(snapshot)));
        fact_set_text(review, "task", is_designed ? snapshot->component : NULL);
        read_issues(import, review, entry, is_designed);
        *ARRAY_PUSH(import->arena, &snapshot->rounds) = round;
    }
}

/* The latest round that holds this verdict, or NULL. */
static struct round *round_with(const struct gate_snapshot *snapshot, const json_t *verdict)
{
    for (size_t i = snapshot->rounds.count; i-- > 0;) {
        if (is_same_verdict(snapshot->rounds.items[i].entry, verdict))
            return &snapshot->rounds.items[i];
    }
    return NULL;
}

/* Whether the member is one reviewer's own verdict, such as `codex_review`. */
static bool is_named_verdict(const char *key, const json_t *value)
{
    return text_ends_with(key, "_review") && !matches(key, "zen_review|unified_review") &&
           is_verdict(value);
}

/* A round keeps the first of its two verdicts. This is the latest that kept a current one. */
static const struct round *answered_round(const struct gate_snapshot *snapshot)
{
    const struct round *latest = NULL;
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(snapshot->state, key, value) {
        const struct round *round =
            is_named_verdict(key, value) ? round_with(snapshot, value) : NULL;

        if (round && (!latest || round > latest))
            latest = round;
    }
    return latest;
}

static void set_scope(const struct gate_snapshot *snapshot, struct fact *review,
                      const json_t *verdict)
{
    const struct round *round =
        snapshot->is_design ? last_round(snapshot) : answered_round(snapshot);
    /* `zen_review` repeats the latest verdict; an earlier one may be left from another round. */
    const bool is_latest = is_same_verdict(verdict, member(snapshot->state, "zen_review"));

    if (member_text(verdict, "staged_hash")) {
        fact_set_text(review, "scope", "commit");
        fact_set_text(review, "task", snapshot->component);
    } else if (round && (snapshot->is_design || !text_same_word(snapshot->step, "plan-review"))) {
        fact_set_text(review, "scope", "pr");
        fact_set_text(review, "subject", fact_text(&round->review, "subject"));
        fact_set_text(review, "task", fact_text(&round->review, "task"));
        if (snapshot->is_design || is_latest)
            fact_set_integer(review, "iteration", fact_integer(&round->review, "iteration"));
    } else {
        scope_by_step(snapshot, review);
    }
}

/* Gives the id of the review that holds the verdict. */
static const char *put_verdict(struct gate_snapshot *snapshot, const char *reviewer,
                               const json_t *verdict)
{
    struct import *import = snapshot->import;
    struct round *round = round_with(snapshot, verdict);

    if (round && !fact_text(&round->review, "reviewer")) {
        fact_set_text(&round->review, "reviewer", reviewer);
        return fact_text(&round->review, "id");
    }
    struct fact review = new_verdict(import, reviewer, verdict, "staged_hash");

    set_scope(snapshot, &review, verdict);
    read_issues(import, &review, verdict, snapshot->is_design);
    put_from(import, &review, verdict);
    return fact_text(&review, "id");
}

static void put_verdicts(struct gate_snapshot *snapshot)
{
    struct import *import = snapshot->import;
    const json_t *zen = member(snapshot->state, "zen_review");
    const char *review_id = NULL;
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(snapshot->state, key, value) {
        if (is_named_verdict(key, value))
            review_id =
                put_verdict(snapshot, copy_to(import->arena, key, strrchr(key, '_')), value);
    }
    /* Beside named verdicts it only repeats one of them. */
    if (!review_id && is_verdict(zen))
        review_id = put_verdict(snapshot, "zen", zen);
    if (!review_id && last_round(snapshot))
        review_id = fact_text(&last_round(snapshot)->review, "id");
    gate_put_override(import, member(zen, "override"), "review", review_id);
}

/*
 * The override stays while later rounds are added. It is about the last round that has its
 * iteration and came before it. A time without a zone may be hours off, so it only breaks ties.
 */
static const char *overridden_round(const struct gate_snapshot *snapshot, const json_t *override)
{
    const int64_t time_ms = known_or(member_time(override, "timestamp", ZONE_LOCAL), INT64_MAX);
    const int64_t iteration = member_integer(override, "iteration");
    const char *id = NULL;

    for (size_t i = 0; i < snapshot->rounds.count; i++) {
        const struct fact *review = &snapshot->rounds.items[i].review;

        if (is_known(iteration) && fact_integer(review, "iteration") != iteration)
            continue;
        if (!id || fact_integer(review, "time") <= time_ms)
            id = fact_text(review, "id");
    }
    return id;
}

static bool is_stamped_with_another(json_t *verdicts, const json_t *verdict)
{
    const int64_t time_ms = member_time(verdict, "at", ZONE_UTC);
    const char *reviewer = NULL;
    json_t *other = NULL;

    /* Times typed by hand are often equal, but they lack the fraction. */
    if (!is_known(time_ms) || !strchr(text_or(member_text(verdict, "at"), ""), '.'))
        return false;
    json_object_foreach(verdicts, reviewer, other) {
        const int64_t other_ms = member_time(other, "at", ZONE_UTC);

        if (other != verdict && is_known(other_ms) && llabs(other_ms - time_ms) <= ONE_STAMPING_MS)
            return true;
    }
    return false;
}

/* The migration leaves the older state behind, which still shows a verdict that came alone. */
static bool is_in_older_state(struct import *import, const char *reviewer, const json_t *verdict)
{
    json_auto_t *older = source_read_neighbour(import->source, "../.claude/workflow-state.json");
    const char *key = arena_printf(import->arena, "%s_review", reviewer);

    return is_same_verdict(verdict, member(older, key));
}

static const char *pull_request_name(const struct gate_snapshot *snapshot)
{
    const char *url = text_or(member_text(snapshot->state, "pr_review.pr_url"), "");
    const char *last_slash = strrchr(url, '/');
    const int64_t number = known_or(member_integer(snapshot->state, "pr_review.pr_number"),
                                    last_slash ? text_to_integer(last_slash + 1) : UNKNOWN);

    return number > 0 ? arena_printf(snapshot->import->arena, "pull request #%" PRId64, number)
                      : NULL;
}

/* Generation D has the component's verdicts in `reviews`, and the pull request's in `reviewers`. */
static void put_dated_verdicts(const struct gate_snapshot *snapshot, bool is_of_pr)
{
    struct import *import = snapshot->import;
    json_t *verdicts = member(snapshot->state, is_of_pr ? "reviewers" : "reviews");
    const char *reviewer = NULL;
    json_t *verdict = NULL;

    json_object_foreach(verdicts, reviewer, verdict) {
        if (!is_verdict(verdict))
            continue;
        struct fact review = new_verdict(import, reviewer, verdict, "at|last_updated");

        if (is_of_pr) {
            fill(import, &review, "time", verdict, "at|last_updated");
            fact_set_text(&review, "scope", "pr");
            fact_set_text(&review, "subject", pull_request_name(snapshot));
        } else if (is_stamped_with_another(verdicts, verdict) ||
                   is_in_older_state(import, reviewer, verdict)) {
            fact_set_text(&review, "record", "copy");
        } else {
            fill(import, &review, "time", verdict, "at|last_updated");
            scope_by_step(snapshot, &review);
        }
        put_from(import, &review, verdict);
    }
}

/* The gate knows a comment only by its id and its file: not who wrote it, when, or how severe. */
static void put_comments(const struct gate_snapshot *snapshot)
{
    struct import *import = snapshot->import;
    const json_t *comment = NULL;
    const char *subject = pull_request_name(snapshot);
    const char *name = subject;
    json_t *issues = NULL;

    MEMBER_FOREACH(comment, snapshot->state, "pr_review.unresolved_comments") {
        const struct issue issue = { .id = member_id(import->arena, comment, "id"),
                                     .file = member_text(comment, "file_path") };

        name = text_or(name, issue.id);
        if (issue.id)
            member_set_flag(issue_add(import, &issues, issue), "resolved",
                            import_flag(import, comment, "resolved"));
        else
            WARN_AT(import, comment, "a comment has no 'id'");
    }
    if (!issues)
        return;
    struct fact review = fact_new("review", arena_printf(import->arena, "comments/%s", name));

    fact_set_text(&review, "scope", "pr");
    fact_set_text(&review, "subject", subject);
    fact_set_list(&review, "issues", import->arena, issues);
    put_from(import, &review, member(snapshot->state, "pr_review"));
}

void gate_put_reviews(struct gate_snapshot *snapshot)
{
    struct import *import = snapshot->import;
    const json_t *override = member(snapshot->state, "unified_review.override");

    add_rounds(snapshot, "unified_review.history", false);
    add_rounds(snapshot, "review_history", true);
    add_rounds(snapshot, "review.history", true);
    put_verdicts(snapshot);
    gate_put_override(import, override, "review", overridden_round(snapshot, override));
    for (size_t i = 0; i < snapshot->rounds.count; i++)
        put_from(import, &snapshot->rounds.items[i].review, snapshot->rounds.items[i].entry);
    put_dated_verdicts(snapshot, false);
    put_dated_verdicts(snapshot, true);
    put_comments(snapshot);
}
