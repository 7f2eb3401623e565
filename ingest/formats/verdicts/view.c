#include "ingest/formats/verdicts/view.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/verdicts/label.h"

enum {
    LONGEST_VERDICT = 40
};

static const char *const endings[] = { ".gz", ".verdict", ".json", ".md", ".markdown", ".txt" };

const char *view_agent_of(struct arena *arena, const char *path)
{
    char *name = arena_strdup(arena, path_base(path));

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends_with(text_lower(arena, name), endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
    }
    return *name ? name : NULL;
}

struct view *view_new(struct arena *arena, const char *path)
{
    struct view *view = arena_alloc(arena, sizeof *view);

    *view = (struct view){
        .path = path,
        .mtime_ns = path && *path == '/' ? file_mtime_ns(path) : UNKNOWN,
        .agent = path ? view_agent_of(arena, path) : NULL,
        .line = 1,
        .time_ms = UNKNOWN,
        .improvements = UNKNOWN,
        .declared = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
        .declared_total = UNKNOWN,
        .tokens = UNKNOWN,
        .launched = UNKNOWN,
        .completed = UNKNOWN,
    };
    if (text_ends_with(path, ".partial") || text_ends_with(path, ".tmp"))
        view->passed_over = "a review that is still being written";
    return view;
}

/* Only the name's ending is asked, and only to save reading all that lies in a folder. */
static bool may_be_view(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends_with(path, endings[i]))
            return true;
    }
    return false;
}

const struct view *view_from_file(struct arena *arena, const char *path)
{
    struct view *view = may_be_view(path) ? view_new(arena, path) : NULL;
    struct source source = { .path = path };
    struct error ignored;

    if (!view || !is_known(view->mtime_ns))
        return NULL;
    const bool is_view =
        input_open(&source.input, path, &ignored) == 0 &&
        (view_read_verdict(arena, &source, view) || view_read_result(arena, &source, view) ||
         view_read_index(arena, &source, view));

    source_close(&source);
    return is_view && !view->passed_over ? view : NULL;
}

bool view_recognises(struct source *source, view_reader *read)
{
    struct arena arena = { 0 };
    const bool is_view = read(&arena, source, view_new(&arena, NULL));

    arena_free(&arena);
    return is_view;
}

const char *view_id_prefix(struct arena *arena, const struct view *view)
{
    if (view->kind == VIEW_MERGED || view->kind == VIEW_TOTALS)
        return "findings/";
    return arena_printf(arena, "%s/%s/", view->kind == VIEW_INDEX ? "index" : "verdict",
                        text_or(view->agent, "unnamed"));
}

const char *view_id(struct arena *arena, const struct view *view)
{
    return arena_printf(arena, "%s%s", view_id_prefix(arena, view), hash_label(arena, view->hash));
}

const char *view_verdict_word(struct arena *arena, const char *text)
{
    static const char *const openers[] = { "needs ", "request ", "changes ", "not " };
    char *word = text_lower(arena, text_shorten(arena, text_or(text, ""), LONGEST_VERDICT));
    size_t length = 0;

    while (*word && !is_letter(*word))
        word++;
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        if (text_starts_with(word, openers[i]))
            word[strlen(openers[i]) - 1] = '-';
    }
    while (is_letter(word[length]) ||
           ((word[length] == '-' || word[length] == '_') && is_letter(word[length + 1])))
        length++;
    /* A template offers a choice: "safe|needs-changes|risky". */
    if (length == 0 || word[length] == '|')
        return NULL;
    return arena_strndup(arena, word, length);
}

void view_add_entry(struct arena *arena, struct view *view, struct view_issue issue)
{
    view->hash = hash_text(hash_text(view->hash, issue.label), issue.title);
    if (label_is_improvement(issue.label))
        view->improvements = known_or(view->improvements, 0) + 1;
    else
        *ARRAY_PUSH(arena, &view->issues) = issue;
}

bool view_declares_counts(const struct view *view)
{
    for (size_t i = 0; i < PRIORITY_COUNT; i++) {
        if (is_known(view->declared[i]))
            return true;
    }
    return false;
}

void view_expect_one_record(struct arena *arena, struct source *source, struct view *view)
{
    if (json_array_size(source_records(source)) > 1)
        *ARRAY_PUSH(arena, &view->problems) = (struct view_problem){
            1, "the file holds several reviews, and only the first is read: give each its own file"
        };
}
