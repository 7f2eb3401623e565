/* Turns a view into a review fact, in the run that it belongs to. */
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/undated.h"
#include "ingest/formats/verdicts/label.h"
#include "ingest/formats/verdicts/run.h"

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

/* Ids such as "P1-1" are left out: every agent and every run uses them again. */
static json_t *issues_of(struct import *import, const struct view *view)
{
    json_t *issues = json_array();

    for (size_t i = 0; i < view->issues.count; i++) {
        const struct view_issue *found = &view->issues.items[i];
        json_t *issue = array_add_object(issues);

        member_set_text(issue, "severity", label_severity(found->label));
        member_set_text(issue, "label", found->label);
        member_set_text(issue, "summary", import_title(import, found->title));
        member_set_text(issue, "file", found->file ? import_path(import, found->file) : NULL);
        member_set_integer(issue, "line", import_line_number(found->line));
        member_set_text(issue, "found_by", found->found_by);
    }
    return issues;
}

static struct fact identify(struct arena *arena, const struct view *view,
                            struct circumstances known)
{
    struct fact review =
        is_known(view->time_ms)
            ? fact_new("review", view_id(arena, view))
            : undated_fact(arena, "review", view_id_prefix(arena, view), view->hash, known);

    if (view->former_id && !text_equal(view->former_id, view_id(arena, view))) {
        json_t *ids = json_loads(text_or(fact_text(&review, "replaces"), "[]"), 0, NULL);

        json_array_append_new(ids, value_from_text(view->former_id));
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
    const bool has_failed = text_equal(view->verdict, "error") && view->issues.count == 0;

    fact_set_text(&review, "record", record_words[view->kind]);
    fact_set_text(&review, "subject", membership->subject);
    fact_set_text(&review, "group", index ? view_id(arena, index) : NULL);
    fact_set_text(&review, "reviewer", view->agent);
    fact_set_text(&review, "verdict", view->verdict);
    fact_set_text(&review, "reported_counts", reported_counts(arena, view));
    fact_set_integer(&review, "time", view->time_ms);
    fact_set_integer(&review, "tokens", view->tokens);
    fact_set_integer(&review, "improvements", view->improvements);
    fact_set_integer(&review, "reviewers_launched", view->launched);
    fact_set_integer(&review, "reviewers_completed", view->completed);
    if ((view->kind == VIEW_INDEX || view->kind == VIEW_MERGED) && !has_failed)
        fact_set_list(&review, "issues", arena, issues_of(import, view));
    return review;
}

static bool is_on_disk(const struct import *import, const struct view *view)
{
    return import->provenance.shelf && is_known(view->mtime_ns);
}

static struct membership place_on_disk(struct shelf *shelf, const struct view *view)
{
    pthread_mutex_lock(&shelf->lock);
    const struct membership membership = view->kind == VIEW_VERDICT
                                             ? run_verdict_membership(shelf, view)
                                             : run_membership(shelf, view);

    pthread_mutex_unlock(&shelf->lock);
    return membership;
}

static struct membership membership_of(struct import *import, const struct view *view)
{
    struct arena *arena = import->arena;

    if (is_on_disk(import, view))
        return place_on_disk(import->provenance.shelf, view);
    if (!view->path)
        return (struct membership){ 0 };
    /* A committed version has no neighbours to ask, but a run is committed as a whole. */
    const char *name = run_folder_name(arena, path_folder(arena, view->path));
    const char *day = timestamp_date(arena, import->provenance.time_ms, ZONE_UTC);

    return (struct membership){ arena_printf(arena, "%s (committed %s)", name, day) };
}

/* A hook may have imported the verdict before there was an index to pair it with. */
static void put_verdicts_of(struct import *import, const struct view *index,
                            struct circumstances known)
{
    struct shelf *shelf = import->provenance.shelf;

    pthread_mutex_lock(&shelf->lock);
    const struct views verdicts = run_verdicts_near(shelf, index);

    pthread_mutex_unlock(&shelf->lock);
    for (size_t i = 0; i < verdicts.count; i++) {
        const struct view *verdict = verdicts.items[i];
        const struct membership membership = place_on_disk(shelf, verdict);

        if (!membership.index || !text_equal(membership.index->path, index->path))
            continue;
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
        return text_starts_with(path, "/dev/fd/") || text_equal(path, "/dev/stdin") ? NULL : path;
    return text_equal(import->provenance.time_basis, "commit") ? import->record->label : NULL;
}

int view_load(struct import *import, view_reader *read)
{
    struct view *view = view_new(import->arena, path_of(import));

    read(import->arena, import->source, view);
    if (view->passed_over) {
        import_remark(import, view->line, "%s", view->passed_over);
        return 0;
    }
    for (size_t i = 0; i < view->problems.count; i++)
        import_warn(import, view->problems.items[i].line, "%s", view->problems.items[i].message);
    const struct membership membership = membership_of(import, view);
    const struct circumstances known = undated_review_circumstances(import);
    struct fact review = review_of(import, view, &membership, known);

    import->record->content_hash = import->provenance.folder_state;
    import_observed_at(import, membership.weight);
    import_put(import, &review, view->line);
    if (view->kind == VIEW_INDEX && is_on_disk(import, view))
        put_verdicts_of(import, view, known);
    return 0;
}
