#include "ingest/formats/review/comment.h"

#include "base/phrase_search.h"
#include "base/text.h"
#include "ingest/formats/prose.h"
#include "ingest/formats/review/text.h"

enum {
    MARKED_LINES = 2, /* some bots put the title first and the severity below it */
    ANNOUNCING_LINES = 3
};

static const struct {
    const char *label;
    const char *severity;
} labels[] = {
    { "critical", "critical" },
    { "p0", "critical" },
    { "high", "high" },
    { "major", "high" },
    { "red", "high" },
    { "action required", "high" },
    { "p1", "high" },
    { "medium", "medium" },
    { "minor", "medium" },
    { "yellow", "medium" },
    { "p2", "medium" },
    { "low", "low" },
    { "trivial", "low" },
    { "nitpick", "low" },
    { "nit", "low" },
    { "note", "low" },
    { "flag", "low" },
    { "p3", "low" },
    { "potential issue", "unknown" },
    { "refactor suggestion", "unknown" },
    { "verification agent", "unknown" },
};

static const struct {
    const char *sign;
    const char *label;
} signs[] = { { "🔴", "red" }, { "🟡", "yellow" }, { "🚩", "flag" }, { "📝", "note" } };

/* NULL for a word that is no label. */
static const char *severity_of(const char *label)
{
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (text_equal(label, labels[i].label))
            return labels[i].severity;
    }
    return NULL;
}

const char *review_severity(const char *label)
{
    return text_or(severity_of(label), "unknown");
}

/* The label that a piece of text consists of, as "🟠 Major" and "P1 Badge" do; else NULL. */
static const char *label_in(struct arena *arena, const char *text, size_t length)
{
    static const char *const endings[] = { " badge", " severity", " priority" };
    char *word =
        text_lower(arena, text_trim(arena, after_signs(arena_strndup(arena, text, length), " ")));

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends_with(word, endings[i]))
            word[strlen(word) - strlen(endings[i])] = '\0';
    }
    return severity_of(word) ? word : NULL;
}

/* The label in the first image whose alternative text has one after the opening. */
static const char *label_in_image(struct arena *arena, const char *line, const char *opening)
{
    for (const char *at = strstr(line, opening); at; at = strstr(at + 1, opening)) {
        const char *alternative = at + strlen(opening);
        const char *label = label_in(arena, alternative, strcspn(alternative, "]\""));

        if (label)
            return label;
    }
    return NULL;
}

/* In "Potential issue | Major" the kind comes first, so the last label is the severity. */
static const char *label_in_fields(struct arena *arena, const char *plain)
{
    const struct strings fields = text_split(arena, plain, '|');
    const char *label = NULL;

    for (size_t i = 0; i < fields.count; i++)
        label = text_or(label_in(arena, fields.items[i], strlen(fields.items[i])), label);
    return label;
}

/* "[P1] Title" or "Nit: title". */
static struct review_headline read_prefixed(struct arena *arena, const char *plain)
{
    const char *start = after_signs(plain, " ");
    const bool is_bracketed = *start == '[';
    const char *word = start + is_bracketed;
    const size_t length = strcspn(word, is_bracketed ? "]" : ":");
    const char *label = word[length] ? label_in(arena, word, length) : NULL;

    return (struct review_headline){ label, label ? word + length + 1 : plain };
}

static struct review_headline read_line(struct arena *arena, const char *line)
{
    static const char *const image_openings[] = { "![", "alt=\"", "![security-" };
    const char *plain = review_plain(arena, line);
    const char *label = NULL;

    for (size_t i = 0; !label && i < COUNT_OF(image_openings); i++)
        label = label_in_image(arena, line, image_openings[i]);
    if (label)
        return (struct review_headline){ label, plain };
    label = label_in_fields(arena, plain);
    if (label)
        return (struct review_headline){ label, "" };
    const struct review_headline prefixed = read_prefixed(arena, plain);

    for (size_t i = 0; !prefixed.label && i < COUNT_OF(signs); i++) {
        if (text_starts_with(plain, signs[i].sign))
            return (struct review_headline){ signs[i].label, after_signs(plain, " ") };
    }
    return prefixed;
}

/* "1. Title" has a running number, which changes from one review to the next. */
static const char *without_number(const char *title)
{
    const size_t digits = strspn(title, "0123456789");

    return digits > 0 && text_starts_with(title + digits, ". ") ? title + digits + 2 : title;
}

struct review_headline review_headline(struct arena *arena, const char *body)
{
    const struct strings lines = review_visible_lines(arena, body);
    struct review_headline headline = { 0 };

    for (size_t i = 0; i < lines.count; i++) {
        const struct review_headline line = read_line(arena, lines.items[i]);
        const char *title = without_number(text_skip_space(line.title));
        const bool is_marker = i == 0 || (i < MARKED_LINES && !*title);

        if (!headline.label && is_marker)
            headline.label = line.label;
        if (!headline.title && *title)
            headline.title = title;
    }
    return headline;
}

bool review_is_notice(struct arena *arena, const char *login, const char *body)
{
    /* Only the REST API marks a bot's login. */
    static const char *const bots[] = { "[bot]",       "copilot",  "coderabbit", "codex",
                                        "code-assist", "devin-ai", "qodo",       "sourcery",
                                        "cursor",      "greptile", "claude",     "github-actions",
                                        NULL };
    static const char *const phrases[] = { "you have reached",
                                           "you've reached",
                                           "reached their quota",
                                           "limits have been reached",
                                           "usage limit reached",
                                           "rate limit exceeded",
                                           "review limit reached",
                                           "review skipped",
                                           "unable to review",
                                           "n't able to review",
                                           "trial has ended",
                                           "trial has expired",
                                           NULL };

    if (!login || !text_holds_any(text_lower(arena, login), bots))
        return false;
    const struct strings lines = review_visible_lines(arena, body);

    for (size_t i = 0; i < lines.count && i < ANNOUNCING_LINES; i++) {
        if (text_holds_any(text_lower(arena, lines.items[i]), phrases))
            return true;
    }
    return false;
}

bool review_is_announced(struct arena *arena, const char *body)
{
    static const char *const names[] = {
        "code review",    "pr review", "pull request review", "codex review", "claude review",
        "review summary", NULL
    };
    /* An author's answer to a review has such a heading too. */
    static const char *const answers[] = { "address",     "respon",      "feedback", "fixes",
                                           "request for", "in progress", NULL };
    const struct strings lines = review_visible_lines(arena, body);

    for (size_t i = 0; i < lines.count && i < ANNOUNCING_LINES; i++) {
        const char *line = text_lower(arena, lines.items[i]);
        const bool is_heading =
            *line == '#' || text_starts_with(line, "**") || text_starts_with(line, "codex review:");

        if (is_heading && text_holds_any(line, names))
            return !text_holds_any(line, answers);
    }
    return false;
}
