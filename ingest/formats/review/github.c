/* A pull request's reviews as GitHub exports them: through REST, GraphQL or `gh pr view`. */
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/review/github_object.h"
#include "ingest/formats/review/passes.h"

typedef void item_reader(struct review_passes *passes, const json_t *item);

static bool has_author(const json_t *item)
{
    return member_exists(item, "user") || member_exists(item, "author");
}

static bool is_inline_comment(const json_t *item)
{
    const bool is_placed = member(item, "path") && has_author(item) &&
                           (member(item, "pull_request_url") || member(item, "original_line"));

    return member_exists(item, "body") && (member_exists(item, "pull_request_review_id") ||
                                           member(item, "diff_hunk") || is_placed);
}

static bool is_review(const json_t *item)
{
    static const char *const states[] = { "approved",  "changes_requested", "commented",
                                          "dismissed", "pending",           NULL };
    const char *state = member_text(item, "state");
    /* Applications and expense claims are approved and submitted too, but not in capitals. */
    const bool is_in_capitals = state && !strpbrk(state, "abcdefghijklmnopqrstuvwxyz");
    const bool is_of_github = member(item, "pull_request_url") || member(item, "commit_id") ||
                              member(item, "author.login") || member(item, "user.login") ||
                              (member(item, "submitted_at") && member_exists(item, "body"));

    return text_is_one_of(state, states) && is_in_capitals && has_author(item) && is_of_github;
}

static bool is_thread(const json_t *item)
{
    return member_exists(item, "isResolved") &&
           member_exists(github_item(member(item, "comments"), 0), "body");
}

/* Issues and discussions have these members too, but with a title. */
static bool is_conversation_comment(const json_t *item)
{
    return member_exists(item, "body") && has_author(item) && !member(item, "title") &&
           (member(item, "issue_url") || member(item, "authorAssociation"));
}

static void add_comment(struct review_passes *passes, const json_t *comment)
{
    if (is_inline_comment(comment) || member(comment, "path"))
        passes_add_inline_comment(passes, comment);
    else
        passes_add_conversation_comment(passes, comment);
}

static void add_commit(struct review_passes *passes, const json_t *item)
{
    static const struct member_map time_members[] = {
        { "authoredDate", "time" },
        { "committedDate", "time" },
        { 0 },
    };
    struct import *import = passes->import;
    const json_t *given = member(item, "commit.oid") ? member(item, "commit") : item;
    const char *hash = member_text(given, "oid");

    if (!hash) {
        import_warn(import, passes_line(passes, item), "a commit has no 'oid'");
        return;
    }
    struct fact commit = fact_new("commit", import_commit(import, hash));

    import_members(import, &commit, given, time_members, ZONE_UTC);
    fact_set_text(&commit, "subject", import_title(import, member_text(given, "messageHeadline")));
    import_observed_at(import, fact_integer(&commit, "time"));
    import_put(import, &commit, passes_line(passes, item));
}

/* The pull request in a GraphQL answer, or NULL. */
static const json_t *answered_pull_request(const json_t *record)
{
    static const char *const paths[] = { "data.repository.pullRequest", "repository.pullRequest",
                                         "pullRequest" };

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const json_t *found = member(record, paths[i]);

        if (json_is_object(member(found, "reviews")) || member(found, "reviewThreads") ||
            json_is_object(member(found, "comments")))
            return found;
    }
    return NULL;
}

/* Only the members that were asked for are there, so any one of them must do. */
static bool is_pull_request(const json_t *record)
{
    const json_t *comment = github_item(member(record, "comments"), 0);
    const json_t *commit = github_item(member(record, "commits"), 0);
    const char *url = text_or(member_text(record, "url"), "");
    const bool has_lists =
        json_is_array(member(record, "reviews")) || json_is_array(member(record, "comments"));

    if (strstr(url, "/issues/"))
        return false;
    return is_review(github_item(member(record, "reviews"), 0)) ||
           is_review(github_item(member(record, "latestReviews"), 0)) ||
           is_thread(github_item(member(record, "reviewThreads"), 0)) ||
           is_conversation_comment(comment) || is_inline_comment(comment) ||
           (member(commit, "oid") && member_exists(commit, "messageHeadline")) ||
           (has_lists && strstr(url, "/pull/"));
}

static void add_items(struct review_passes *passes, const json_t *pull_request, const char *name,
                      item_reader *add)
{
    const json_t *list = member(pull_request, name);
    const int64_t line = passes_line(passes, pull_request);
    struct arena *arena = passes->import->arena;
    const json_t *item = NULL;

    pages_add(
        arena, &passes->pages,
        arena_printf(arena, "the '%s' of %s", name, text_or(passes->subject, "the pull request")),
        list, line);
    for (size_t i = 0; (item = github_item(list, i)); i++) {
        if (json_is_object(item))
            add(passes, item);
        else
            import_warn(passes->import, line, "'%s' has an item that is not an object", name);
    }
}

static void add_pull_request(struct review_passes *passes, const json_t *pull_request)
{
    struct arena *arena = passes->import->arena;
    const int64_t number = member_integer(pull_request, "number");

    passes->subject = number > 0 ? arena_printf(arena, "pull request #%" PRId64, number)
                                 : github_subject(arena, pull_request);
    if (!passes->subject)
        passes->subject = github_subject(arena, github_item(member(pull_request, "comments"), 0));
    /* The latest reviews repeat some of all reviews, but without their ids. */
    add_items(passes, pull_request, member(pull_request, "reviews") ? "reviews" : "latestReviews",
              passes_add_review);
    add_items(passes, pull_request, "reviewThreads", passes_add_thread);
    add_items(passes, pull_request, "comments", add_comment);
    add_items(passes, pull_request, "review_comments", add_comment);
    add_items(passes, pull_request, "commits", add_commit);
    passes->subject = NULL;
}

static void add_answer(struct review_passes *passes, const json_t *answer)
{
    if (json_array_size(member(answer, "errors")) > 0)
        import_warn(passes->import, passes_line(passes, answer),
                    "the answer has 'errors', and may be incomplete");
    add_pull_request(passes, answered_pull_request(answer));
}

/* NULL for a record that is none of ours. */
static item_reader *reader_for(const json_t *record)
{
    if (answered_pull_request(record))
        return add_answer;
    if (is_inline_comment(record))
        return passes_add_inline_comment;
    if (is_review(record))
        return passes_add_review;
    if (is_thread(record))
        return passes_add_thread;
    if (is_pull_request(record))
        return add_pull_request;
    return is_conversation_comment(record) ? passes_add_conversation_comment : NULL;
}

static const json_t *unwrapped(const json_t *record)
{
    const json_t *result = member(record, "result");

    return json_is_object(result) || json_is_array(result) ? result : record;
}

/* `gh api --slurp` gives a list of pages. */
static bool is_export(const json_t *record)
{
    const json_t *content = unwrapped(record);

    return reader_for(json_is_array(content) ? json_array_get(content, 0) : content) != NULL;
}

static bool recognises(struct source *source)
{
    return source_has_record(source, is_export);
}

static void read_item(struct review_passes *passes, const json_t *item)
{
    item_reader *read = reader_for(item);

    if (read)
        read(passes, item);
    else if (!member_exists(item, "reviews") && !member_exists(item, "comments"))
        import_warn(passes->import, passes_line(passes, item), "neither a review nor a comment");
}

static void read_record(struct import *import, json_t *record, int64_t line, void *context)
{
    struct review_passes *passes = context;
    const json_t *content = unwrapped(record);

    (void)import;
    passes->line = line;
    if (!json_is_array(content))
        read_item(passes, content);
    for (size_t i = 0; i < json_array_size(content); i++)
        read_item(passes, json_array_get(content, i));
}

static int load(struct import *import, struct error *err)
{
    struct review_passes passes = { .import = import, .newest_ms = UNKNOWN };
    int result = 0;

    if (json_is_array(source_first_record(import->source))) {
        const json_t *pages = source_json(import->source, err);

        for (size_t i = 0; i < json_array_size(pages); i++)
            read_record(import, json_array_get(pages, i), 0, &passes);
    } else {
        result = import_each_record(import, read_record, &passes, err);
    }
    passes_finish(&passes);
    return result;
}

static const char *const usual_names[] = { "pr[-_0-9]*reviews*.json", "pr[-_0-9]*comments*.json",
                                           "*review[-_]comments*.json", "*review[-_]threads*.json",
                                           NULL };

const struct importer github_reviews_importer = {
    .name = "github-reviews",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
