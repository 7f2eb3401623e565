/* A pull request's reviews from REST, GraphQL or `gh pr view`, as one fact per reviewer's pass. */
#include "ingest/formats/review/review.h"

#define BOT_MARK "[bot]"

/* A comment's `commit_id` and `line` move with pushes. */
#define COMMIT "original_commit_id|originalCommit.oid|commit_id|commit.oid"
#define LINE "original_line|originalLine|line"
#define LOGIN "user.login|author.login|user|author"
#define TIME "submitted_at|submittedAt|created_at|createdAt"
#define AUTHOR "user|author"
#define REPLY "in_reply_to_id|replyTo"

struct pass {
    struct fact review;
    json_t *issues; /* NULL while the export does not tell */
    int64_t line;
};

struct paged_list {
    const char *name;
    int64_t line; /* of its last page */
    int64_t items;
    int64_t stated_items;
    bool has_first_page;
    bool has_last_page;
};

/* It keeps no pointer into a record. */
struct reader {
    struct import *import;
    struct arena *arena;
    const char *subject; /* of the pull request being read, for items that name none; may be NULL */
    struct roster passes;
    struct roster lists;
    struct map by_reviewer; /* passes that the export gives no id */
    struct map issues_by_id;
    struct map issues_by_text; /* those that came with a review, for its threads to find */
    struct map key_uses;
    int64_t newest_ms;
};

typedef void item_reader(struct reader *reader, const json_t *item);

/* NULL if the object has no id. */
static const char *id_of(struct arena *arena, const json_t *object)
{
    const char *id = any_id(arena, object, "fullDatabaseId|databaseId|id|node_id");

    return !id || is_known(text_to_integer(id)) ? arena_strdup(arena, id)
                                                : node_id_number(arena, id);
}

/* An item of a list, be it an array or a GraphQL connection. NULL past the end. */
static const json_t *item_at(const json_t *list, size_t index)
{
    const json_t *nodes = json_is_array(list) ? list : member(list, "nodes");

    return nodes ? json_array_get(nodes, index)
                 : member(json_array_get(member(list, "edges"), index), "node");
}

/* "pull request #9" where the object's addresses give the number. */
static const char *subject_of(const struct reader *reader, const json_t *object)
{
    for (struct choice key = { "pull_request_url|html_url|url|issue_url" }; choice_next(&key);) {
        for (struct choice mark = { "/pulls/|/pull/|/issues/" }; choice_next(&mark);) {
            const char *found = strstr(text_or(member_text(object, key.word), ""), mark.word);
            const char *number = found ? found + strlen(mark.word) : "";

            if (is_digit(*number))
                return arena_printf(reader->arena, "pull request #%.*s",
                                    (int)strspn(number, DIGITS), number);
        }
    }
    return reader->subject;
}

static void note_page(struct reader *reader, const char *key, const char *owner, const json_t *page,
                      int64_t line)
{
    const json_t *items = any_member(page, "nodes|edges");

    if (!json_is_array(items))
        return;
    const char *name = arena_printf(reader->arena, "the '%s' of %s", key, owner);
    struct paged_list *list = roster_entry(reader->arena, &reader->lists, name, sizeof *list);

    list->name = name;
    list->line = line;
    list->items += (int64_t)json_array_size(items);
    list->stated_items = larger(list->stated_items, member_integer(page, "totalCount"));
    list->has_first_page |= member_flag(page, "pageInfo.hasPreviousPage") != 1;
    list->has_last_page |= member_flag(page, "pageInfo.hasNextPage") != 1;
}

/* "" if it names none. */
static const char *reviewer_of(struct arena *arena, const json_t *object)
{
    const char *login = text_or(any_text(object, LOGIN), "");
    const size_t mark = text_ends_with(login, BOT_MARK) ? strlen(BOT_MARK) : 0;

    return arena_strndup(arena, login, strlen(login) - mark);
}

/* Stands in for an id that the export was not asked for. */
static const char *text_key(struct arena *arena, const json_t *object)
{
    const char *time = text_or(json_string_value(any_member(object, TIME)), "");
    const uint64_t hash = hash_text(hash_text(0, reviewer_of(arena, object)), time);

    return hash_label(arena, hash_text(hash, text_or(member_text(object, "body"), "")));
}

/* The pass of that kind and key, with what a review or one of its comments says of it. */
static struct pass *pass_of(struct reader *reader, const char *kind, const char *key,
                            const json_t *object)
{
    struct import *import = reader->import;
    struct arena *arena = reader->arena;
    const char *id = arena_printf(arena, "github/%s-%s", kind, key);
    struct pass *pass = roster_entry(arena, &reader->passes, id, sizeof *pass);
    struct fact *review = &pass->review;
    const json_t *time = any_member(object, TIME);
    const int64_t time_ms = value_time(time, ZONE_UTC);
    const char *commit = arena_strdup(arena, any_text(object, COMMIT));

    if (!review->type)
        *pass = (struct pass){ fact_new("review", id), .line = import_line(import, object) };
    if (time && !is_known(time_ms))
        WARN_AT(import, object, "a time %s", timestamp_problem(arena, json_string_value(time)));
    reader->newest_ms = larger(reader->newest_ms, time_ms);
    fact_set_text(review, "scope", "pr");
    fact_set_integer(review, "time", smaller_known(fact_integer(review, "time"), time_ms));
    fact_set_text(review, "reviewer", reviewer_of(arena, object));
    fact_set_text(review, "subject", subject_of(reader, object));
    if (commit && !fact_text(review, "commit"))
        fact_set_text(review, "commit", import_commit(import, commit));
    return pass;
}

/* Equal comments without an id are still several issues. */
static const char *unused_key(struct reader *reader, const json_t *comment)
{
    struct arena *arena = reader->arena;
    const uint64_t hash = hash_text(0, text_key(arena, comment));
    const char *key = hash_label(arena, hash_text(hash, text_or(member_text(comment, "path"), "")));
    const int64_t uses = map_count(arena, &reader->key_uses, key);

    return uses == 1 ? key : arena_printf(arena, "%s-%" PRId64, key, uses);
}

static void locate_issue(struct import *import, json_t *issue, const json_t *object)
{
    const char *path = member_text(object, "path");
    const int64_t line = import_line_number(value_integer(any_member(object, LINE)));

    if (path && !member(issue, "file"))
        member_set_text(issue, "file", import_path(import, path));
    if (is_known(line) && !member(issue, "line"))
        member_set_integer(issue, "line", line);
}

static json_t *add_issue(struct reader *reader, struct pass *pass, const json_t *comment)
{
    const char *own_id = id_of(reader->arena, comment);
    const char *id = own_id ? own_id : unused_key(reader, comment);
    json_t *issue = map_get(&reader->issues_by_id, id);

    if (issue)
        return issue;
    const struct review_headline headline =
        review_headline(reader->arena, member_text(comment, "body"));

    issue = issue_add(reader->import, &pass->issues,
                      (struct issue){ review_severity(headline.label), headline.label,
                                      headline.title, .id = id });
    locate_issue(reader->import, issue, comment);
    map_put(reader->arena, &reader->issues_by_id, id, issue);
    return issue;
}

/* Where the export names no review, a reviewer's comments on one commit count as one pass. */
static json_t *add_comment(struct reader *reader, const json_t *comment)
{
    struct arena *arena = reader->arena;
    const char *id = text_or(member_id(arena, comment, "pull_request_review_id"),
                             id_of(arena, member(comment, "pullRequestReview")));

    if (id)
        return add_issue(reader, pass_of(reader, "review", id, comment), comment);
    const char *key = arena_printf(arena, "%s\n%s\n%s", reviewer_of(arena, comment),
                                   text_or(subject_of(reader, comment), ""),
                                   text_or(any_text(comment, COMMIT), ""));

    if (!map_get(&reader->by_reviewer, key))
        map_put(arena, &reader->by_reviewer, key, arena_strdup(arena, text_key(arena, comment)));
    id = map_get(&reader->by_reviewer, key);
    return add_issue(reader, pass_of(reader, "threads", id, comment), comment);
}

static void add_inline_comment(struct reader *reader, const json_t *comment)
{
    if (!any_member(comment, REPLY))
        add_comment(reader, comment);
}

static void add_thread(struct reader *reader, const json_t *thread)
{
    struct import *import = reader->import;
    const json_t *first = item_at(member(thread, "comments"), 0);

    if (!json_is_object(first)) {
        WARN_AT(import, thread, "a thread has no comments");
        return;
    }
    const char *id = id_of(import->arena, first);
    json_t *issue = id ? map_get(&reader->issues_by_id, id)
                       : map_get(&reader->issues_by_text, text_key(import->arena, first));

    if (!issue)
        issue = add_comment(reader, first);
    locate_issue(import, issue, thread);
    member_set_flag(issue, "resolved", import_flag(import, thread, "isResolved"));
}

static bool is_notice(struct reader *reader, const json_t *object)
{
    const bool is_no_review =
        review_is_notice(reader->arena, any_text(object, LOGIN), member_text(object, "body"));

    if (is_no_review)
        REMARK_AT(reader->import, object, "a bot's notice is no review");
    return is_no_review;
}

static void add_review(struct reader *reader, const json_t *review)
{
    struct arena *arena = reader->arena;
    const json_t *comments = member(review, "comments");
    const json_t *comment = NULL;
    const char *id = id_of(arena, review);

    if (!item_at(comments, 0) && is_notice(reader, review))
        return;
    if (!id)
        id = hash_label(arena, hash_text(0, value_canonical(arena, review)));
    struct pass *pass = pass_of(reader, "review", id, review);

    fact_set_text(&pass->review, "verdict",
                  text_word(arena, text_or(member_text(review, "state"), ""), '_'));
    note_page(reader, "comments", fact_text(&pass->review, "id"), comments, pass->line);
    if (!pass->issues && (json_is_array(comments) || any_member(comments, "nodes|edges")))
        pass->issues = json_array();
    for (size_t i = 0; (comment = item_at(comments, i)); i++) {
        if (json_is_object(comment) && !any_member(comment, REPLY))
            map_put(arena, &reader->issues_by_text, text_key(arena, comment),
                    add_issue(reader, pass, comment));
    }
}

static void add_conversation_comment(struct reader *reader, const json_t *comment)
{
    struct arena *arena = reader->arena;
    const char *url = any_text(comment, "html_url|url");
    const bool is_on_issue = holds_any(url, "/issues/") && !holds_any(url, "/issues/comments/");

    if (is_notice(reader, comment))
        return;
    if (is_on_issue || !review_is_announced(arena, member_text(comment, "body")))
        REMARK_AT(reader->import, comment, "a comment that is no review");
    else
        pass_of(reader, "comment", text_or(id_of(arena, comment), text_key(arena, comment)),
                comment);
}

static bool is_inline_comment(const json_t *item)
{
    const bool is_placed = member(item, "path") && count_keys(item, AUTHOR) &&
                           any_member(item, "pull_request_url|original_line");

    return member_exists(item, "body") && (member_exists(item, "pull_request_review_id") ||
                                           member(item, "diff_hunk") || is_placed);
}

/* Applications and expense claims are approved and submitted too, but not in capitals. */
static bool is_review(const json_t *item)
{
    return matches(member_text(item, "state"),
                   "APPROVED|CHANGES_REQUESTED|COMMENTED|DISMISSED|PENDING") &&
           count_keys(item, AUTHOR) &&
           (any_member(item, "pull_request_url|commit_id|author.login|user.login") ||
            (member(item, "submitted_at") && member_exists(item, "body")));
}

static bool is_thread(const json_t *item)
{
    return member_exists(item, "isResolved") &&
           member_exists(item_at(member(item, "comments"), 0), "body");
}

/* Issues and discussions have these members too, but with a title. */
static bool is_conversation_comment(const json_t *item)
{
    return member_exists(item, "body") && count_keys(item, AUTHOR) && !member(item, "title") &&
           any_member(item, "issue_url|authorAssociation");
}

static void add_any_comment(struct reader *reader, const json_t *comment)
{
    if (is_inline_comment(comment) || member(comment, "path"))
        add_inline_comment(reader, comment);
    else
        add_conversation_comment(reader, comment);
}

static void add_commit(struct reader *reader, const json_t *item)
{
    struct import *import = reader->import;
    const json_t *given = member(item, "commit.oid") ? member(item, "commit") : item;
    const char *hash = member_text(given, "oid");

    if (!hash) {
        WARN_AT(import, item, "a commit has no 'oid'");
        return;
    }
    struct fact commit = fact_new("commit", import_commit(import, hash));

    fill(import, &commit, "time", given, "committedDate|authoredDate");
    fill_title(import, &commit, "subject", member_text(given, "messageHeadline"));
    import_observed_at(import, fact_integer(&commit, "time"));
    put_from(import, &commit, item);
}

/* The pull request in a GraphQL answer, or NULL. */
static const json_t *answered_pull_request(const json_t *record)
{
    struct choice path = { "data.repository.pullRequest|repository.pullRequest|pullRequest" };

    while (choice_next(&path)) {
        const json_t *found = member(record, path.word);

        if (json_is_object(member(found, "reviews")) || member(found, "reviewThreads") ||
            json_is_object(member(found, "comments")))
            return found;
    }
    return NULL;
}

/* Only the members that were asked for are there, so any one of them must do. */
static bool is_pull_request(const json_t *record)
{
    const json_t *comment = item_at(member(record, "comments"), 0);
    const json_t *commit = item_at(member(record, "commits"), 0);
    const char *url = text_or(member_text(record, "url"), "");
    const bool has_lists =
        json_is_array(member(record, "reviews")) || json_is_array(member(record, "comments"));

    if (strstr(url, "/issues/"))
        return false;
    return is_review(item_at(member(record, "reviews"), 0)) ||
           is_review(item_at(member(record, "latestReviews"), 0)) ||
           is_thread(item_at(member(record, "reviewThreads"), 0)) ||
           is_conversation_comment(comment) || is_inline_comment(comment) ||
           (member(commit, "oid") && member_exists(commit, "messageHeadline")) ||
           (has_lists && strstr(url, "/pull/"));
}

static void add_items(struct reader *reader, const json_t *pull_request, const char *name,
                      item_reader *add)
{
    const json_t *list = member(pull_request, name);
    const int64_t line = import_line(reader->import, pull_request);
    const json_t *item = NULL;

    note_page(reader, name, text_or(reader->subject, "the pull request"), list, line);
    for (size_t i = 0; (item = item_at(list, i)); i++) {
        if (json_is_object(item))
            add(reader, item);
        else
            import_warn(reader->import, line, "'%s' has an item that is not an object", name);
    }
}

static void add_pull_request(struct reader *reader, const json_t *record)
{
    const json_t *answered = answered_pull_request(record);
    const json_t *pull_request = answered ? answered : record;
    const int64_t number = member_integer(pull_request, "number");

    if (answered && json_array_size(member(record, "errors")) > 0)
        WARN_AT(reader->import, record, "the answer has 'errors', and may be incomplete");

    reader->subject = subject_of(reader, item_at(member(pull_request, "comments"), 0));
    reader->subject = number > 0 ? arena_printf(reader->arena, "pull request #%" PRId64, number)
                                 : subject_of(reader, pull_request);
    /* The latest reviews repeat some of all reviews, but without their ids. */
    add_items(reader, pull_request, member(pull_request, "reviews") ? "reviews" : "latestReviews",
              add_review);
    add_items(reader, pull_request, "reviewThreads", add_thread);
    add_items(reader, pull_request, "comments", add_any_comment);
    add_items(reader, pull_request, "review_comments", add_any_comment);
    add_items(reader, pull_request, "commits", add_commit);
    reader->subject = NULL;
}

/* NULL for a record that is none of ours. */
static item_reader *reader_for(const json_t *record)
{
    if (answered_pull_request(record))
        return add_pull_request;
    if (is_inline_comment(record))
        return add_inline_comment;
    if (is_review(record))
        return add_review;
    if (is_thread(record))
        return add_thread;
    if (is_pull_request(record))
        return add_pull_request;
    return is_conversation_comment(record) ? add_conversation_comment : NULL;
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

static void read_record(struct import *import, json_t *record, int64_t line, void *reader)
{
    const json_t *content = unwrapped(record);

    for (size_t i = 0; i < (json_is_array(content) ? json_array_size(content) : 1); i++) {
        const json_t *item = json_is_array(content) ? json_array_get(content, i) : content;
        item_reader *read = reader_for(item);

        if (read)
            read(reader, item);
        else if (count_keys(item, "reviews|comments") == 0)
            import_warn(import, larger(import_line(import, item), line),
                        "neither a review nor a comment");
    }
}

static int load(struct import *import, struct error *err)
{
    struct reader reader = { import, import->arena, .newest_ms = UNKNOWN };
    const bool is_slurped = json_is_array(source_first_record(import->source));
    const json_t *pages = is_slurped ? source_json(import->source, err) : NULL;
    const int result = is_slurped ? 0 : import_each_record(import, read_record, &reader, err);

    for (size_t i = 0; i < json_array_size(pages); i++)
        read_record(import, json_array_get(pages, i), 0, &reader);
    for (size_t i = 0; i < reader.lists.all.count; i++) {
        const struct paged_list *list = reader.lists.all.items[i];

        if (!list->has_first_page || !list->has_last_page || list->items < list->stated_items)
            import_warn(import, list->line,
                        "%s have more pages than this file holds; fetch them with --paginate",
                        list->name);
    }
    import_observed_at(import, reader.newest_ms);
    for (size_t i = 0; i < reader.passes.all.count; i++) {
        struct pass *pass = reader.passes.all.items[i];

        fact_set_list(&pass->review, "issues", import->arena, pass->issues);
        import_put(import, &pass->review, pass->line);
    }
    return result;
}

const struct importer github_reviews_importer = WORKFLOW_IMPORTER(
    "github-reviews", recognises, load, "pr[-_0-9]*reviews*.json", "pr[-_0-9]*comments*.json",
    "*review[-_]comments*.json", "*review[-_]threads*.json");
