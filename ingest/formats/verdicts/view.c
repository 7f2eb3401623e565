/* What the readers of the three views share. */
#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "ingest/formats/review/review.h"
#include "ingest/formats/verdicts/verdicts.h"

#define ENDINGS ".gz|.verdict|.json|.md|.markdown|.txt"

enum {
    LONGEST_VERDICT = 40,
    IMPROVEMENT = PRIORITY_COUNT
};

/* By priority. The first of each row is our own word. */
static const char *const labels[][8] = {
    { "critical", "p0", "blocker" },
    { "high", "p1", "major" },
    { "medium", "p2", "med", "moderate" },
    { "low", "p3", "p4", "minor", "informational", "info", "nit" },
    [IMPROVEMENT] = { "imp", "improvement", "improvements" },
};

const char *label_at(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        for (const char *const *word = labels[i]; *word; word++) {
            if (strncasecmp(text, *word, strlen(*word)) == 0 &&
                !is_alphanumeric(text[strlen(*word)]))
                return *word;
        }
    }
    return NULL;
}

int64_t label_priority(const char *label)
{
    for (int64_t i = 0; i < PRIORITY_COUNT; i++) {
        if (text_is_one_of(label, labels[i]))
            return i;
    }
    return UNKNOWN;
}

void view_add_entry(struct view *view, struct issue issue)
{
    const int64_t priority = label_priority(issue.label);

    issue.severity = is_known(priority) ? labels[priority][0] : review_severity(issue.label);
    view->hash = hash_text(hash_text(view->hash, issue.label), issue.summary);
    if (text_is_one_of(issue.label, labels[IMPROVEMENT]))
        view->improvements = known_or(view->improvements, 0) + 1;
    else
        *ARRAY_PUSH(view->arena, &view->issues) = issue;
}

void view_locate(struct arena *arena, const char *text, struct issue *issue)
{
    const size_t drive = path_has_drive(text) ? strlen("C:") : 0;
    const char *end = text + drive + strcspn(text + drive, ": ");
    const char *file = copy_to(arena, text, end);

    if (text_has_shape(end, ":0") && strpbrk(file, "./\\")) {
        issue->file = file;
        issue->line = text_to_integer(arena_strndup(arena, end + 1, strspn(end + 1, DIGITS)));
    }
}

const char *view_agent_of(struct arena *arena, const char *path)
{
    char *name = arena_strdup(arena, path_base(path));

    for (struct choice ending = { ENDINGS }; choice_next(&ending);) {
        if (text_ends_with(text_lower(arena, name), ending.word))
            name[strlen(name) - strlen(ending.word)] = '\0';
    }
    return *name ? name : NULL;
}

struct view *view_new(struct arena *arena, const char *path)
{
    struct view *view = arena_alloc(arena, sizeof *view);

    *view = (struct view){
        .arena = arena,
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
    if (ends_with_any(path, ".partial|.tmp"))
        view->passed_over = "a review that is still being written";
    return view;
}

void view_complain(struct view *view, int64_t line, const char *what, const char *problem)
{
    *ARRAY_PUSH(view->arena, &view->problems) =
        (struct view_problem){ line, arena_printf(view->arena, "%s %s", what, problem) };
}

bool view_read(struct view *view, struct source *source)
{
    return view_read_verdict(view, source) || view_read_result(view, source) ||
           view_read_index(view, source);
}

/* The name's ending is asked only to save reading all that lies in a folder. */
const struct view *view_from_file(struct arena *arena, const char *path)
{
    struct view *view = ends_with_any(path, ENDINGS) ? view_new(arena, path) : NULL;
    struct source source = { .path = path };
    struct error ignored;

    if (!view || !is_known(view->mtime_ns))
        return NULL;
    const bool is_view = input_open(&source.input, path, &ignored) == 0 && view_read(view, &source);

    source_close(&source);
    return is_view && !view->passed_over ? view : NULL;
}

const char *view_verdict_word(struct arena *arena, const char *text)
{
    const char *start = first_letter(text_shorten(arena, text_or(text, ""), LONGEST_VERDICT));
    char *word = text_lower(arena, start);
    size_t length = 0;

    if (after_any(word, "needs |request |changes |not "))
        *strchr(word, ' ') = '-';
    while (is_letter(word[length]) ||
           ((word[length] == '-' || word[length] == '_') && is_letter(word[length + 1])))
        length++;
    /* A template offers a choice: "safe|needs-changes|risky". */
    if (length == 0 || word[length] == '|')
        return NULL;
    return arena_strndup(arena, word, length);
}

bool view_declares_counts(const struct view *view)
{
    for (size_t i = 0; i < PRIORITY_COUNT; i++) {
        if (is_known(view->declared[i]))
            return true;
    }
    return false;
}
