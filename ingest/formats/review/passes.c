#include "ingest/formats/review/passes.h"

#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/review/comment.h"
#include "ingest/formats/review/github_object.h"

#define BOT_MARK "[bot]"

struct review_pass {
    struct fact review;
    json_t *issues; /* NULL while the export does not tell */
    int64_t line;
};

/* Spellings of one member, the best first. A comment's `commit_id` and `line` move with pushes. */
static const char *const login_paths[] = { "user.login", "author.login", "user", "author", NULL };
static const char *const commit_paths[] = { "original_commit_id", "originalCommit.oid", "commit_id",
                                            "commit.oid", NULL };
static const char *const line_paths[] = { "original_line", "originalLine", "line", NULL };
static const char *const time_paths[] = { "submitted_at", "submittedAt", "created_at", "createdAt",
                                          NULL };
static const char *const reply_paths[] = { "in_reply_to_id", "replyTo", NULL };

static const json_t *first_member(const json_t *object, const char *const *paths)
{
    while (*paths && !member(object, *paths))
        paths++;
    return *paths ? member(object, *paths) : NULL;
}

static const char *first_text(const json_t *object, const char *const *paths)
{
    return json_string_value(first_member(object, paths));
}

int64_t passes_line(const struct review_passes *passes, const json_t *object)
{
    const int64_t line = import_line(passes->import, object);

    return line > 0 ? line : passes->line;
}

static const char *reviewer_of(struct arena *arena, const json_t *object)
{
    const char *login = first_text(object, login_paths);

    if (!text_ends_with(login, BOT_MARK))
        return arena_strdup(arena, login);
    return arena_strndup(arena, login, strlen(login) - strlen(BOT_MARK));
}

/* Stands in for an id that the export was not asked for. */
static const char *text_key(struct arena *arena, const json_t *object)
{
    const char *reviewer = text_or(reviewer_of(arena, object), "");
    const char *time = text_or(first_text(object, time_paths), "");
    const uint64_t hash = hash_text(hash_text(0, reviewer), time);

    return hash_label(arena, hash_text(hash, text_or(member_text(object, "body"), "")));
}

static struct review_pass *pass_with_id(struct review_passes *passes, const char *kind,
                                        const char *key, const json_t *object)
{
    struct arena *arena = passes->import->arena;
    const char *id = arena_printf(arena, "github/%s-%s", kind, key);
    struct review_pass *pass = map_get(&passes->by_id, id);

    if (pass)
        return pass;
    pass = arena_alloc(arena, sizeof *pass);
    pass->review = fact_new("review", id);
    pass->line = passes_line(passes, object);
    fact_set_text(&pass->review, "scope", "pr");
    map_put(arena, &passes->by_id, id, pass);
    *ARRAY_PUSH(arena, &passes->all) = pass;
    return pass;
}

/* Takes what a review, or one of its comments, says of the pass. */
static void describe_pass(struct review_passes *passes, struct review_pass *pass,
                          const json_t *object)
{
    struct import *import = passes->import;
    struct fact *review = &pass->review;
    const json_t *time = first_member(object, time_paths);
    const int64_t time_ms = value_time(time, ZONE_UTC);
    const char *commit = arena_strdup(import->arena, first_text(object, commit_paths));

    if (time && !is_known(time_ms))
        import_warn(import, passes_line(passes, object), "a time %s",
                    timestamp_problem(import->arena, json_string_value(time)));
    passes->newest_ms = larger(passes->newest_ms, time_ms);
    fact_set_integer(review, "time", smaller_known(fact_integer(review, "time"), time_ms));
    fact_set_text(review, "reviewer", reviewer_of(import->arena, object));
    fact_set_text(review, "subject",
                  text_or(github_subject(import->arena, object), passes->subject));
    if (commit && *commit && !fact_text(review, "commit"))
        fact_set_text(review, "commit", import_commit(import, commit));
}

/* Equal comments without an id are still several issues. */
static const char *unused_key(struct review_passes *passes, const json_t *comment)
{
    struct arena *arena = passes->import->arena;
    const char *text = text_key(arena, comment);
    const char *path = text_or(member_text(comment, "path"), "");
    const char *first = hash_label(arena, hash_text(hash_text(0, text), path));
    size_t *uses = map_get(&passes->key_uses, first);

    if (!uses) {
        uses = arena_alloc(arena, sizeof *uses);
        map_put(arena, &passes->key_uses, first, uses);
    }
    return ++*uses == 1 ? first : arena_printf(arena, "%s-%zu", first, *uses);
}

static void locate_issue(struct import *import, json_t *issue, const json_t *object)
{
    const char *path = member_text(object, "path");
    const int64_t line = import_line_number(value_integer(first_member(object, line_paths)));

    if (path && !member(issue, "file"))
        member_set_text(issue, "file", import_path(import, path));
    if (is_known(line) && !member(issue, "line"))
        member_set_integer(issue, "line", line);
}

static json_t *add_issue(struct review_passes *passes, struct review_pass *pass,
                         const json_t *comment)
{
    struct import *import = passes->import;
    const char *own_id = github_id(import->arena, comment);
    const char *id = own_id ? own_id : unused_key(passes, comment);
    json_t *issue = map_get(&passes->issues_by_id, id);

    if (issue)
        return issue;
    const struct review_headline headline =
        review_headline(import->arena, member_text(comment, "body"));

    if (!pass->issues)
        pass->issues = json_array();
    issue = array_add_object(pass->issues);
    member_set_text(issue, "id", id);
    member_set_text(issue, "severity", review_severity(headline.label));
    member_set_text(issue, "label", headline.label);
    member_set_text(issue, "summary", import_title(import, headline.title));
    locate_issue(import, issue, comment);
    map_put(import->arena, &passes->issues_by_id, id, issue);
    return issue;
}

/* Where the export names no review, a reviewer's comments on one commit count as one pass. */
static struct review_pass *pass_of_comment(struct review_passes *passes, const json_t *comment)
{
    struct arena *arena = passes->import->arena;
    const char *id = text_or(member_id(arena, comment, "pull_request_review_id"),
                             github_id(arena, member(comment, "pullRequestReview")));

    if (id)
        return pass_with_id(passes, "review", id, comment);
    const char *subject = text_or(github_subject(arena, comment), passes->subject);
    const char *key =
        arena_printf(arena, "%s\n%s\n%s", text_or(reviewer_of(arena, comment), ""),
                     text_or(subject, ""), text_or(first_text(comment, commit_paths), ""));
    struct review_pass *pass = map_get(&passes->by_reviewer, key);

    if (!pass) {
        pass = pass_with_id(passes, "threads", text_key(arena, comment), comment);
        map_put(arena, &passes->by_reviewer, key, pass);
    }
    return pass;
}

static json_t *add_comment(struct review_passes *passes, const json_t *comment)
{
    struct review_pass *pass = pass_of_comment(passes, comment);

    describe_pass(passes, pass, comment);
    return add_issue(passes, pass, comment);
}

void passes_add_inline_comment(struct review_passes *passes, const json_t *comment)
{
    if (!first_member(comment, reply_paths))
        add_comment(passes, comment);
}

void passes_add_thread(struct review_passes *passes, const json_t *thread)
{
    struct import *import = passes->import;
    const json_t *first = github_item(member(thread, "comments"), 0);

    if (!json_is_object(first)) {
        import_warn(import, passes_line(passes, thread), "a thread has no comments");
        return;
    }
    const char *id = github_id(import->arena, first);
    json_t *issue = id ? map_get(&passes->issues_by_id, id)
                       : map_get(&passes->issues_by_text, text_key(import->arena, first));

    if (!issue)
        issue = add_comment(passes, first);
    locate_issue(import, issue, thread);
    member_set_flag(issue, "resolved", import_flag(import, thread, "isResolved"));
}

static bool is_notice(struct review_passes *passes, const json_t *object)
{
    const bool is_no_review = review_is_notice(
        passes->import->arena, first_text(object, login_paths), member_text(object, "body"));

    if (is_no_review)
        import_remark(passes->import, passes_line(passes, object), "a bot's notice is no review");
    return is_no_review;
}

static void add_own_comments(struct review_passes *passes, struct review_pass *pass,
                             const json_t *comments)
{
    struct arena *arena = passes->import->arena;
    const bool is_listed =
        json_is_array(comments) || member(comments, "nodes") || member(comments, "edges");
    const json_t *comment = NULL;

    pages_add(arena, &passes->pages,
              arena_printf(arena, "the 'comments' of %s", fact_text(&pass->review, "id")), comments,
              pass->line);
    if (is_listed && !pass->issues)
        pass->issues = json_array();
    for (size_t i = 0; (comment = github_item(comments, i)); i++) {
        if (json_is_object(comment) && !first_member(comment, reply_paths))
            map_put(arena, &passes->issues_by_text, text_key(arena, comment),
                    add_issue(passes, pass, comment));
    }
}

void passes_add_review(struct review_passes *passes, const json_t *review)
{
    struct arena *arena = passes->import->arena;
    const json_t *comments = member(review, "comments");
    const char *state = member_text(review, "state");
    const char *id = github_id(arena, review);

    if (!github_item(comments, 0) && is_notice(passes, review))
        return;
    if (!id)
        id = hash_label(arena, hash_text(0, value_canonical(arena, review)));
    struct review_pass *pass = pass_with_id(passes, "review", id, review);

    describe_pass(passes, pass, review);
    fact_set_text(&pass->review, "verdict", state ? text_word(arena, state, '_') : NULL);
    add_own_comments(passes, pass, comments);
}

void passes_add_conversation_comment(struct review_passes *passes, const json_t *comment)
{
    struct arena *arena = passes->import->arena;
    const char *url = text_or(member_text(comment, "html_url"), member_text(comment, "url"));
    const bool is_on_issue = url && strstr(url, "/issues/") && !strstr(url, "/issues/comments/");

    if (is_notice(passes, comment))
        return;
    if (is_on_issue || !review_is_announced(arena, member_text(comment, "body"))) {
        import_remark(passes->import, passes_line(passes, comment), "a comment that is no review");
        return;
    }
    const char *id = text_or(github_id(arena, comment), text_key(arena, comment));

    describe_pass(passes, pass_with_id(passes, "comment", id, comment), comment);
}

void passes_finish(struct review_passes *passes)
{
    pages_warn(passes->import, &passes->pages);
    import_observed_at(passes->import, passes->newest_ms);
    for (size_t i = 0; i < passes->all.count; i++) {
        struct review_pass *pass = passes->all.items[i];

        if (pass->issues)
            fact_set_list(&pass->review, "issues", passes->import->arena, pass->issues);
        import_put(passes->import, &pass->review, pass->line);
    }
}
