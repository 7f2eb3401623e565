/* The verdicts in a state of generation D, which dates them and keeps no history. */
#include "base/text.h"
#include "ingest/formats/gate/gate.h"

enum {
    /* Each verdict takes a command of its own, and no two commands finish this close together. */
    ONE_STAMPING_MS = 5
};

static const struct member_map time_members[] = {
    { "last_updated", "time" },
    { "at", "time" },
    { 0 },
};

static struct fact verdict_of(struct import *import, const char *reviewer, const json_t *verdict)
{
    const char *written_time =
        text_or(member_text(verdict, "at"), member_text(verdict, "last_updated"));

    return gate_verdict(import, reviewer, verdict, written_time);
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
    json_t *older = source_read_neighbour(import->source, "../.claude/workflow-state.json");
    const char *key = arena_printf(import->arena, "%s_review", reviewer);
    const bool is_there = gate_is_same_verdict(verdict, member(older, key));

    json_decref(older);
    return is_there;
}

static void put_component_verdicts(const struct gate_snapshot *snapshot)
{
    struct import *import = snapshot->import;
    json_t *verdicts = member(snapshot->state, "reviews");
    const char *reviewer = NULL;
    json_t *verdict = NULL;

    json_object_foreach(verdicts, reviewer, verdict) {
        if (!gate_is_verdict(verdict))
            continue;
        struct fact review = verdict_of(import, reviewer, verdict);

        if (is_stamped_with_another(verdicts, verdict) ||
            is_in_older_state(import, reviewer, verdict)) {
            fact_set_text(&review, "record", "copy");
        } else {
            import_members(import, &review, verdict, time_members, ZONE_UTC);
            gate_scope_by_step(snapshot, &review);
        }
        import_put(import, &review, import_line(import, verdict));
    }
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

static void put_pull_request_verdicts(const struct gate_snapshot *snapshot)
{
    struct import *import = snapshot->import;
    json_t *verdicts = member(snapshot->state, "reviewers");
    const char *reviewer = NULL;
    json_t *verdict = NULL;

    json_object_foreach(verdicts, reviewer, verdict) {
        if (!gate_is_verdict(verdict))
            continue;
        struct fact review = verdict_of(import, reviewer, verdict);

        import_members(import, &review, verdict, time_members, ZONE_UTC);
        fact_set_text(&review, "scope", "pr");
        fact_set_text(&review, "subject", pull_request_name(snapshot));
        import_put(import, &review, import_line(import, verdict));
    }
}

/* The gate knows a comment only by its id and its file: not who wrote it, when, or how severe. */
static void put_comments(const struct gate_snapshot *snapshot)
{
    struct import *import = snapshot->import;
    const json_t *comment = NULL;
    const char *first_id = NULL;
    json_t *issues = json_array();

    MEMBER_FOREACH(comment, snapshot->state, "pr_review.unresolved_comments") {
        const char *id = member_id(import->arena, comment, "id");
        const char *file = member_text(comment, "file_path");

        if (!id) {
            import_warn(import, import_line(import, comment), "a comment has no 'id'");
            continue;
        }
        json_t *issue = array_add_object(issues);

        first_id = text_or(first_id, id);
        member_set_text(issue, "id", id);
        member_set_text(issue, "severity", "unknown");
        member_set_text(issue, "file", file ? import_path(import, file) : NULL);
        member_set_flag(issue, "resolved", import_flag(import, comment, "resolved"));
    }
    if (!first_id) {
        json_decref(issues);
        return;
    }
    const char *subject = pull_request_name(snapshot);
    struct fact review =
        fact_new("review", arena_printf(import->arena, "comments/%s", text_or(subject, first_id)));

    fact_set_text(&review, "scope", "pr");
    fact_set_text(&review, "subject", subject);
    fact_set_list(&review, "issues", import->arena, issues);
    import_put(import, &review, import_line(import, member(snapshot->state, "pr_review")));
}

void gate_put_verdicts_of_d(const struct gate_snapshot *snapshot)
{
    put_component_verdicts(snapshot);
    put_pull_request_verdicts(snapshot);
    put_comments(snapshot);
}
