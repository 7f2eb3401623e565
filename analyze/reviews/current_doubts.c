/* What keeps a review that passes from being the whole answer. */
#include "analyze/policy/path_kinds.h"
#include "analyze/reviews/current.h"
#include "analyze/setup.h"
#include "base/file.h"
#include "base/path.h"
#include "base/repo_proposal.h"
#include "base/text.h"
#include "base/timestamp.h"

static const char troubled_files_sql[] =
    "SELECT path, label, outcome = 'failed', outcome = 'unrecognised',"
    " warnings, (SELECT json_extract(value, '$.line') FROM json_each(notes)"
    "  WHERE json_extract(value, '$.is_warning'))"
    " FROM files WHERE outcome IN ('failed', 'unrecognised') OR warnings > 0"
    " OR path LIKE '%.partial' ORDER BY path";

struct troubled_file {
    const char *path;
    const char *label;
    bool has_failed;
    bool is_unrecognised;
    int64_t warnings;
    int64_t first_bad_line; /* may be UNKNOWN */
};

/* A bad line before the reviews in their file is of earlier work. Of several, some may follow. */
static bool spoils(struct arena *arena, const struct troubled_file *file,
                   const struct review *review)
{
    if (text_equal(file->label, review->place.file))
        return file->has_failed || file->is_unrecognised ||
               (review->has_last_word &&
                (file->warnings > 1 || file->first_bad_line > known_or(review->place.line, 0)));
    /* Review agents each write a file, side by side. */
    return file->has_failed && review->place.file &&
           (text_equal(review->record, "verdict") || text_equal(review->record, "index")) &&
           text_equal(path_folder(arena, file->label), path_folder(arena, review->place.file));
}

static bool may_hold_answer(struct arena *arena, const struct troubled_file *file,
                            const struct subject *subject)
{
    static const char *const of_agents[] = {
        "*/verdicts/*.json",         "*.verdict", "*/fd-*.md", "*/fd-*.partial",
        "*/quality-gates/*.partial", NULL
    };
    static const char *const of_reviews[] = { "*review*",        "*verdict*",
                                              "findings.json",   "workflow-state.json",
                                              "task-state.json", NULL };

    if (path_matches_any(arena_printf(arena, "/%s", file->label), of_agents) ||
        (file->has_failed && path_matches_any(path_base(file->path), of_reviews)))
        return true;
    for (size_t i = 0; i < subject->reviews.count; i++) {
        if (spoils(arena, file, subject->reviews.items[i]))
            return true;
    }
    return false;
}

/* The database also remembers files that are gone, and those of other checkouts. */
static bool is_of_this_round(const struct analysis *analysis, const char *path,
                             const struct subject *subject)
{
    const struct settings *settings = analysis->settings;
    const char *top = repo_find_top(analysis->arena, path);
    const int64_t written_ns = file_mtime_ns(path);

    return is_known(written_ns) && written_ns / 1000000 + DAY_MS > subject->place.time_ms &&
           (settings->check_subject || !top || text_equal(top, settings->repo_top));
}

int current_review_find_unread(const struct analysis *analysis, const struct subject *subject,
                               struct strings *labels, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = query_open(analysis->db, troubled_files_sql);

    while (query_next(&query)) {
        struct troubled_file file;

        file.path = query_take_text(&query, arena);
        file.label = query_take_text(&query, arena);
        file.has_failed = query_take_integer(&query) == 1;
        file.is_unrecognised = query_take_integer(&query) == 1;
        file.warnings = query_take_integer(&query);
        file.first_bad_line = query_take_integer(&query);
        if (may_hold_answer(arena, &file, subject) &&
            is_of_this_round(analysis, file.path, subject))
            strings_add(arena, labels, file.label);
    }
    return query_close(&query, err);
}

/* A time that is stated to the second, the minute or the day stands for all of it. */
static int64_t end_of(int64_t time_ms)
{
    static const int64_t units_ms[] = { DAY_MS, MINUTE_MS, SECOND_MS };

    for (size_t i = 0; i < COUNT_OF(units_ms); i++) {
        if (time_ms % units_ms[i] == 0)
            return time_ms + units_ms[i];
    }
    return time_ms;
}

/* A file that is deleted has no time. A review is then taken to have seen that for a day. */
static bool is_later_than(const struct analysis *analysis, const char *path, int64_t reviewed_ms)
{
    const int64_t now_ms = analysis->settings->now_ms;
    const int64_t written_ns = file_mtime_ns(path_join(analysis->arena, analysis->repo->top, path));

    if (is_known(written_ns) && written_ns / 1000000 <= now_ms + MINUTE_MS)
        return written_ns / 1000000 > end_of(reviewed_ms);
    return now_ms > reviewed_ms + DAY_MS;
}

/* A workflow goes on writing its own records after the review. */
static bool needs_review(const char *path, const struct map *imported)
{
    static const char *const records[] = { ".claude/*.json", ".ai_workflow/*.json", ".clavain/*",
                                           NULL };

    return path_kind_of(path) != PATH_DOCUMENTATION && !path_matches_any(path, records) &&
           !map_get(imported, path);
}

static int load_imported(const struct analysis *analysis, struct map *labels, struct error *err)
{
    struct query query =
        query_open(analysis->db, "SELECT label FROM files WHERE outcome = 'imported'");

    while (query_next(&query))
        map_add(analysis->arena, labels, query_take_text(&query, analysis->arena));
    return query_close(&query, err);
}

int current_review_find_unseen(const struct analysis *analysis, const struct subject *subject,
                               struct strings *paths, struct error *err)
{
    const int64_t reviewed_ms = subject->place.time_ms;
    struct repo_changes staged = { 0 };
    struct map imported = { 0 };

    if (analysis->repo_problem)
        analysis_cannot_tell(analysis, arena_printf(analysis->arena,
                                                    "whether the review saw what is staged: %s",
                                                    analysis->repo_problem));
    if (!analysis->repo || !is_known(reviewed_ms))
        return 0;
    if (repo_staged_changes(analysis->repo, analysis->arena, &staged, err) < 0 ||
        load_imported(analysis, &imported, err) < 0)
        return -1;
    for (size_t i = 0; i < staged.count; i++) {
        const char *path = staged.items[i].path;

        if (needs_review(path, &imported) && is_later_than(analysis, path, reviewed_ms))
            strings_add(analysis->arena, paths, path);
    }
    return 0;
}
