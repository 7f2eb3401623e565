#include "analyze/reviews/commits.h"

#include "analyze/policy/path_kinds.h"
#include "analyze/reviews/scope.h"
#include "base/member.h"
#include "base/text.h"

enum {
    LONGEST_LAPSE = 20, /* so many commits in a row without a marker end a stretch of their use */
    FEWEST_MARKED = 2   /* one marker is no habit */
};

/* A gate knows commits by their hash alone, which says nothing about their messages. */
static const char commits_sql[] = "SELECT " PLACE_COLUMNS(
    "c") ", c.subject, c.task, c.is_merge, c.files, c.review_markers FROM \"commit\" AS c"
         " WHERE (c.review_markers IS NOT NULL OR c.is_merge IS NOT NULL OR c.files IS NOT NULL)"
         " AND c.project IN (SELECT project FROM \"commit\" WHERE review_markers <> '[]')"
         " AND " IN_PROJECT("c");

static struct strings take_strings(struct query *query, struct arena *arena)
{
    json_t *list = json_loads(text_or(query_peek_text(query), "[]"), 0, NULL);
    struct strings strings = { 0 };

    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *text = json_string_value(json_array_get(list, i));

        if (text)
            strings_add(arena, &strings, arena_strdup(arena, text));
    }
    json_decref(list);
    return strings;
}

static bool starts_with_one_of(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

/* Made by git or a bot, or squashed from a pull request, as in "Add coupons (#12)". */
static bool is_routine(struct arena *arena, const char *subject)
{
    static const char *const prefixes[] = {
        "merge ",   "revert ",        "revert:",        "fixup! ",     "squash! ",   "bump ",
        "release ", "chore(release)", "chore: release", "chore: bump", "chore(deps", "build(deps",
        NULL
    };
    const char *bracket = strrchr(subject, '(');

    return starts_with_one_of(text_lower(arena, subject), prefixes) ||
           (text_starts_with(bracket, "(#") && text_ends_with(subject, ")"));
}

static bool changes_only_papers(const struct strings *files)
{
    static const char *const records[] = { ".claude/",  ".ai_workflow/", ".guardkit/",
                                           ".clavain/", "_bmad-output/", "docs/sprint-artifacts/",
                                           NULL };

    for (size_t i = 0; i < files->count; i++) {
        const enum path_kind kind = path_kind_of(files->items[i]);

        if (kind != PATH_DOCUMENTATION &&
            (kind == PATH_CODE || !starts_with_one_of(files->items[i], records)))
            return false;
    }
    return true;
}

/* "skipped (reviewers down)" gives its reason; a bare word or a switch gives none. */
static const char *reason_in(struct arena *arena, const char *value)
{
    char *reason = text_trim(arena, value + strspn(value, " (:-"));

    if (text_ends_with(reason, ")") && !strchr(reason, '('))
        reason[strlen(reason) - 1] = '\0';
    return *reason && !is_known(text_to_flag(reason)) && !is_known(text_to_integer(reason)) ? reason
                                                                                            : NULL;
}

/* A bypass outweighs an approval, which a hook may have added from an earlier review. */
static void read_marker(struct arena *arena, const char *marker, struct marked_commit *commit)
{
    static const char *const bypasses[] = { "skip", "bypass", "overrid", NULL };
    const size_t key_length = strcspn(marker, ":");
    const char *key = arena_strndup(arena, marker, key_length);
    const char *value = text_skip_space(marker + key_length + (marker[key_length] == ':'));

    if (text_ends_with(key, "override")) {
        commit->marking = MARKING_BYPASSED;
        commit->reason = text_or(reason_in(arena, value), commit->reason);
    } else if (starts_with_one_of(text_lower(arena, value), bypasses)) {
        commit->marking = MARKING_BYPASSED;
        commit->reason = text_or(reason_in(arena, value + strcspn(value, " (:")), commit->reason);
    } else if (commit->marking == MARKING_NONE) {
        commit->marking = MARKING_REVIEWED;
    }
}

static void take_commit(struct query *query, struct arena *arena, struct marked_commit *commit)
{
    struct arena scratch = { 0 };

    commit->place = place_take(query, arena);
    commit->subject = text_or(query_take_text(query, arena), "");
    commit->task = query_take_text(query, arena);
    const bool is_merge = query_take_integer(query) == 1;
    const struct strings files = take_strings(query, &scratch);
    const struct strings markers = take_strings(query, &scratch);

    for (size_t i = 0; i < markers.count; i++)
        read_marker(arena, markers.items[i], commit);
    if (is_merge ||
        (commit->marking != MARKING_REVIEWED &&
         (is_routine(&scratch, commit->subject) || (files.count && changes_only_papers(&files)))))
        commit->marking = MARKING_EXEMPT;
    arena_free(&scratch);
}

/* Commits from a marker on, up to a long lapse. Exempt ones are not counted. */
struct stretch {
    size_t first;
    size_t end; /* after its last marker, or after the project's last commit if no lapse follows */
    int64_t marked;
    int64_t unmarked; /* between its markers */
};

static struct stretch next_stretch(const struct marked_commit *commits, size_t from, size_t count)
{
    while (from < count && commits[from].marking != MARKING_REVIEWED)
        from++;
    struct stretch stretch = { from, from };
    int64_t lapse = 0;

    for (size_t i = from; i < count && lapse < LONGEST_LAPSE; i++) {
        if (commits[i].marking == MARKING_NONE) {
            lapse++;
        } else if (commits[i].marking != MARKING_EXEMPT) {
            stretch.end = i + 1;
            stretch.marked++;
            stretch.unmarked += lapse;
            lapse = 0;
        }
    }
    if (lapse < LONGEST_LAPSE)
        stretch.end = count;
    return stretch;
}

/* From the first stretch in which markers were the rule to the last, lapses and all. */
static void choose_judged(struct marked_commit *commits, size_t count)
{
    size_t first = count;
    size_t end = 0;

    for (struct stretch stretch = next_stretch(commits, 0, count); stretch.first < count;
         stretch = next_stretch(commits, stretch.end, count)) {
        if (stretch.marked < FEWEST_MARKED || stretch.unmarked > 2 * stretch.marked)
            continue;
        first = first < count ? first : stretch.first;
        end = stretch.end;
    }
    for (size_t i = first; i < end; i++)
        commits[i].is_judged = commits[i].marking != MARKING_EXEMPT;
}

int marked_commits_load(struct analysis *analysis, struct marked_commits *commits,
                        struct error *err)
{
    struct query query = analysis_query(analysis, commits_sql);

    while (query_next(&query))
        take_commit(&query, analysis->arena, ARRAY_PUSH(analysis->arena, commits));
    places_sort_by_project(commits->items, commits->count, sizeof *commits->items);
    for (size_t first = 0, end = 0; first < commits->count; first = end) {
        end = places_of_project(commits->items, first, commits->count, sizeof *commits->items);
        choose_judged(commits->items + first, end - first);
    }
    return query_close(&query, err);
}

bool marked_commit_counts(const struct analysis *analysis, const struct marked_commit *commit)
{
    return commit->is_judged && reviews_include(analysis, &commit->place, commit->task);
}
