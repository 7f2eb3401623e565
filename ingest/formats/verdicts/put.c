/* Turns a view into a review fact, in the run that it belongs to. */
#include "base/path.h"
#include "ingest/formats/undated.h"
#include "ingest/formats/verdicts/verdicts.h"

static const struct circumstances no_circumstances = { .time_ms = UNKNOWN };

static const char *const record_words[] = {
    [VIEW_VERDICT] = "verdict",
    [VIEW_INDEX] = "index",
    [VIEW_MERGED] = "merged",
    [VIEW_TOTALS] = "totals",
};

static const char *reported_counts(struct arena *arena, const struct view *view)
{
    struct strings counts = { 0 };

    for (size_t i = 0; i < PRIORITY_COUNT; i++) {
        if (is_known(view->declared[i]))
            strings_add(arena, &counts, arena_printf(arena, "P%zu=%" PRId64, i, view->declared[i]));
    }
    if (counts.count == 0 && is_known(view->declared_total))
        return arena_printf(arena, "total=%" PRId64, view->declared_total);
    return counts.count > 0 ? strings_join(arena, &counts, ",") : NULL;
}

/* Its id is what its content gives. An undated one's takes in the circumstances too. */
static struct fact identify(struct arena *arena, const struct view *view,
                            struct circumstances known)
{
    const char *prefix = view->kind == VIEW_MERGED || view->kind == VIEW_TOTALS
                             ? "findings/"
                             : arena_printf(arena, "%s/%s/", record_words[view->kind],
                                            text_or(view->agent, "unnamed"));
    struct fact review = undated_fact(arena, "review", prefix, view->hash,
                                      is_known(view->time_ms) ? no_circumstances : known);

    if (view->former &&
        (view->former->hash != view->hash || !text_equal(view->former->agent, view->agent))) {
        const struct fact former = identify(arena, view->former, no_circumstances);
        json_t *ids = json_loads(text_or(fact_text(&review, "replaces"), "[]"), 0, NULL);

        json_array_append_new(ids, value_from_text(fact_text(&former, "id")));
        fact_set_list(&review, "replaces", arena, ids);
    }
    return review;
}

static struct fact review_of(struct import *import, const struct view *view,
                             const struct membership *membership, struct circumstances known)
{
    struct arena *arena = import->arena;
    struct fact review = identify(arena, view, known);
    const struct view *index = view->kind == VIEW_INDEX ? view : membership->index;
    const struct fact indexed = identify(arena, index ? index : view, no_circumstances);
    const bool has_failed = text_equal(view->verdict, "error") && view->issues.count == 0;
    const bool has_list = (view->kind == VIEW_INDEX || view->kind == VIEW_MERGED) && !has_failed;
    json_t *issues = has_list ? json_array() : NULL;

    fact_set_text(&review, "record", record_words[view->kind]);
    fact_set_text(&review, "subject", membership->subject);
    fact_set_text(&review, "group", index ? fact_text(&indexed, "id") : NULL);
    fact_set_text(&review, "reviewer", view->agent);
    fact_set_text(&review, "verdict", view->verdict);
    fact_set_text(&review, "reported_counts", reported_counts(arena, view));
    fact_set_integer(&review, "time", view->time_ms);
    fact_set_integer(&review, "tokens", view->tokens);
    fact_set_integer(&review, "improvements", view->improvements);
    fact_set_integer(&review, "reviewers_launched", view->launched);
    fact_set_integer(&review, "reviewers_completed", view->completed);
    /* Ids such as "P1-1" are left out: every agent and every run uses them again. */
    for (size_t i = 0; i < view->issues.count; i++)
        issue_add(import, &issues, view->issues.items[i]);
    fact_set_list(&review, "issues", arena, issues);
    return review;
}

/* A hook may have imported the verdict before there was an index to pair it with. */
static void put_verdicts_of(struct import *import, const struct view *index,
                            struct circumstances known)
{
    const view_list verdicts = shelf_verdicts_of(import->provenance.shelf, index);

    for (size_t i = 0; i < verdicts.count; i++) {
        const struct view *verdict = verdicts.items[i];
        const struct membership membership = shelf_place(import->provenance.shelf, verdict);
        struct fact review = review_of(import, verdict, &membership, known);

        fact_set_text(&review, "source_file",
                      path_public(import->arena, verdict->path, import->provenance.origin->top));
        fact_set_integer(&review, "source_line", verdict->line);
        import_put(import, &review, verdict->line);
    }
}

/* NULL for what came through a pipe. */
static const char *path_of(const struct import *import)
{
    const char *path = import->source->path;

    if (path)
        return matches(path, "/dev/fd/*|/dev/stdin") ? NULL : path;
    return text_equal(import->provenance.time_basis, "commit") ? import->record->label : NULL;
}

static void put_view(struct import *import, const struct view *view)
{
    struct arena *arena = import->arena;
    const bool is_on_disk = import->provenance.shelf && is_known(view->mtime_ns);
    struct membership membership = { 0 };

    /* A committed version has no neighbours to ask, but a run is committed as a whole. */
    if (is_on_disk)
        membership = shelf_place(import->provenance.shelf, view);
    else if (view->path)
        membership.subject = arena_printf(
            arena, "%s (committed %s)", run_folder_name(arena, path_folder(arena, view->path)),
            timestamp_date(arena, import->provenance.time_ms, ZONE_UTC));
    const struct circumstances known = undated_review_circumstances(import);
    struct fact review = review_of(import, view, &membership, known);

    for (size_t i = 0; i < view->problems.count; i++)
        import_warn(import, view->problems.items[i].line, "%s", view->problems.items[i].message);
    import->record->content_hash = import->provenance.folder_state;
    import_observed_at(import, membership.weight);
    import_put(import, &review, view->line);
    if (view->kind == VIEW_INDEX && is_on_disk)
        put_verdicts_of(import, view, known);
}

static int load(struct import *import, struct error *err)
{
    struct view *view = view_new(import->arena, path_of(import));
    const char *text = NULL;

    view_read(view, import->source);
    if (view->kind == VIEW_INDEX && import_whole_text(import, &text, err) < 0)
        return -1;
    if (view->passed_over)
        import_remark(import, view->line, "%s", view->passed_over);
    else
        put_view(import, view);
    return 0;
}

static bool is_read_by(view_reader *read, struct source *source)
{
    struct arena arena = { 0 };
    const bool is_view = read(view_new(&arena, NULL), source);

    arena_free(&arena);
    return is_view;
}

static bool is_verdict(struct source *source)
{
    return is_read_by(view_read_verdict, source);
}

static bool is_result(struct source *source)
{
    return is_read_by(view_read_result, source);
}

static bool is_index(struct source *source)
{
    return is_read_by(view_read_index, source);
}

const struct importer agent_verdict_importer = {
    .name = "agent-verdict",
    .recognises = is_verdict,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .wants_commits = true,
};

const struct importer findings_json_importer = {
    .name = "findings-json",
    .recognises = is_result,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .usual_names = NAMES("findings.json", "verdict.json"),
    .asks_own_folder_only = true,
    .wants_commits = true,
};

const struct importer findings_index_importer = {
    .name = "findings-index",
    .recognises = is_index,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
    .usual_names = NAMES("fd-*.md"),
    .asks_own_folder_only = true,
    .wants_commits = true,
};
