/* What a reviewer's comment says of itself: how severe it is, and what it is about. */
#include "base/outline.h"
#include "ingest/formats/review/review.h"

#define TAGS                                                                                 \
    "a|b|blockquote|br|code|div|em|h1|h2|h3|h4|hr|i|img|p|picture|s|source|span|strong|sub|" \
    "summary|sup"

/* Only the REST API marks a bot's login. */
#define BOTS                                                                                    \
    "[bot]|copilot|coderabbit|codex|code-assist|devin-ai|qodo|sourcery|cursor|greptile|claude|" \
    "github-actions"
#define NOTICES                                                                     \
    "you have reached|you've reached|reached their quota|limits have been reached|" \
    "usage limit reached|rate limit exceeded|review limit reached|review skipped|"  \
    "unable to review|n't able to review|trial has ended|trial has expired"

enum {
    MOST_LINES = 6,
    MARKED_LINES = 2, /* some bots put the title first and the severity below it */
    ANNOUNCING_LINES = 3,
    LONGEST_LINE = 2000 /* only its start is used, and searching all of it would be quadratic */
};

static const struct meaning severities[] = {
    { "critical|p0", "critical" },
    { "high|major|red|action required|p1", "high" },
    { "medium|minor|yellow|p2", "medium" },
    { "low|trivial|nitpick|nit|note|flag|p3", "low" },
    { "potential issue|refactor suggestion|verification agent", "unknown" },
    { 0 },
};

static const struct meaning signs[] = {
    { "🔴*", "red" }, { "🟡*", "yellow" }, { "🚩*", "flag" }, { "📝*", "note" }, { 0 }
};

static const struct meaning entities[] = { { "&amp;*", "&" },
                                           { "&lt;*", "<" },
                                           { "&gt;*", ">" },
                                           { "&quot;*", "\"" },
                                           { "&#39;*|&#x27;*", "'" },
                                           { "&nbsp;*", " " },
                                           { 0 } };

/* Past the closing text, or at the end if it never comes. */
static const char *after(const char *text, const char *closing)
{
    const char *found = strstr(text, closing);

    return found ? found + strlen(closing) : text + strlen(text);
}

/* Past what is hidden at this place; the place itself if nothing is. */
static const char *after_hidden(const char *text)
{
    if (text_starts_with(text, "<!--"))
        return after(text, "-->");
    if (text_starts_with(text, "<pre>"))
        return after(text, "</pre>");
    for (size_t depth = 0; *text; text++) {
        depth += text_starts_with(text, "<details");
        if (depth == 0)
            break;
        if (text_starts_with(text, "</details>") && --depth == 0)
            return after(text, ">");
    }
    return text;
}

static const char *without_fences(struct arena *arena, const char *body)
{
    const struct outline outline = outline_read(arena, body);
    struct buf rest = { 0 };

    for (size_t i = 0; i < outline.count; i++) {
        if (outline.items[i].kind != OUTLINE_FENCE)
            buf_printf(&rest, "%s\n", outline.items[i].text);
    }
    return buf_finish(&rest, arena);
}

/* The first few lines that a reader sees: no comments, code blocks or folded parts. */
static struct strings visible_lines(struct arena *arena, const char *body, size_t most)
{
    struct strings lines = { 0 };
    const char *at = without_fences(arena, text_or(body, ""));

    while (*at && lines.count < most) {
        struct buf line = { 0 };
        bool is_code = false;

        while (*at && *at != '\n') {
            const char *next = is_code ? at : after_hidden(at);

            if (next == at) {
                is_code = is_code != (*at == '`');
                buf_putc(&line, *next++);
            }
            at = next;
        }
        const char *text = text_trim(arena, buf_finish(&line, arena));

        if (*text)
            strings_add(arena, &lines, text_shorten(arena, text, LONGEST_LINE));
        at += *at == '\n';
    }
    return lines;
}

/* The length of an HTML tag at this place, or 0. `List<T>` has none. */
static size_t tag_length(const char *text)
{
    const char *end = *text == '<' ? strchr(text, '>') : NULL;
    char name[sizeof "blockquotes"];

    if (!end || sscanf(skip_any(text, "</|<"), "%11[^ />]", name) != 1 || !is_any(name, TAGS))
        return 0;
    return (size_t)(end - text) + 1;
}

/* An underscore within a name, and a star between spaces, are text. */
static bool is_emphasis(const char *line, const char *at)
{
    const bool follows_word = at > line && is_alphanumeric(at[-1]);
    const bool follows_space = at > line && at[-1] == ' ';

    if (*at == '_')
        return !follows_word || !is_alphanumeric(at[1]);
    return *at == '*' && !(follows_space && at[1] == ' ');
}

/* Past the markup at this place; the place itself if there is none. */
static const char *after_markup(const char *line, const char *at)
{
    const char *bracket = strchr(at, ']');
    const bool has_target = bracket && bracket[1] == '(';

    if (has_target && (text_starts_with(at, "![") || at == bracket))
        return after(bracket, ")");
    if ((has_target && *at == '[') || is_emphasis(line, at))
        return at + 1;
    return at + tag_length(at);
}

/* Copies one piece of text that is no markup, and gives the place after it. */
static const char *copy_text(struct buf *out, const char *at)
{
    if (*at == '`') {
        const size_t length = strcspn(at + 1, "`");

        buf_add(out, at + 1, length);
        return after(at + 1, "`");
    }
    if (*at == '&' && meaning_of(at, entities)) {
        buf_puts(out, meaning_of(at, entities));
        return after(at, ";");
    }
    if (*at == '\\' && at[1] && strchr("\\`*_[]().#-!<>|", at[1]))
        at++;
    buf_putc(out, *at);
    return at + 1;
}

const char *review_plain(struct arena *arena, const char *line)
{
    struct buf out = { 0 };
    const char *at = line + strspn(line, "#>- ");

    while (*at) {
        const char *next = after_markup(line, at);

        at = next > at ? next : copy_text(&out, at);
    }
    return text_trim(arena, buf_finish(&out, arena));
}

const char *review_severity(const char *label)
{
    return text_or(meaning_of(label, severities), "unknown");
}

/* The label that a piece of text consists of, as "🟠 Major" and "P1 Badge" do; else NULL. */
static const char *label_in(struct arena *arena, const char *text)
{
    char *word = text_lower(arena, text_trim(arena, after_signs(text, " ")));

    while (ends_with_any(word, " badge| severity| priority"))
        *strrchr(word, ' ') = '\0';
    return meaning_of(word, severities) ? word : NULL;
}

/* The label in the first image whose alternative text is one. */
static const char *label_in_image(struct arena *arena, const char *line)
{
    const char *label = NULL;

    for (struct choice opening = { "![|alt=\"|![security-" }; choice_next(&opening);) {
        for (const char *at = line; !label && *(at = after(at, opening.word));)
            label = label_in(arena, copy_until(arena, at, "]\""));
    }
    return label;
}

static struct review_headline read_line(struct arena *arena, const char *line)
{
    const char *plain = review_plain(arena, line);
    const char *label = label_in_image(arena, line);
    const struct strings fields = text_split(arena, plain, '|');

    if (label)
        return (struct review_headline){ label, plain };
    /* In "Potential issue | Major" the kind comes first, so the last label is the severity. */
    for (size_t i = 0; i < fields.count; i++)
        label = text_or(label_in(arena, fields.items[i]), label);
    if (label)
        return (struct review_headline){ label, "" };

    /* "[P1] Title" or "Nit: title". */
    const char *start = after_signs(plain, " ");
    const char *word = skip_any(start, "[");
    const char *end = strchr(word, word > start ? ']' : ':');

    label = end ? label_in(arena, copy_to(arena, word, end)) : NULL;
    if (label)
        return (struct review_headline){ label, end + 1 };
    label = meaning_of(plain, signs);
    return (struct review_headline){ label, label ? start : plain };
}

struct review_headline review_headline(struct arena *arena, const char *body)
{
    const struct strings lines = visible_lines(arena, body, MOST_LINES);
    struct review_headline headline = { 0 };

    for (size_t i = 0; i < lines.count; i++) {
        const struct review_headline line = read_line(arena, lines.items[i]);
        const char *start = text_skip_space(line.title);
        /* "1. Title" has a running number, which changes from one review to the next. */
        const bool is_numbered = is_digit(*start) && after_any(start + strspn(start, DIGITS), ". ");
        const char *title = is_numbered ? after(start, ". ") : start;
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
    if (!holds_any(text_lower(arena, login), BOTS))
        return false;
    const struct strings lines = visible_lines(arena, body, ANNOUNCING_LINES);

    return holds_any(text_lower(arena, strings_join(arena, &lines, "\n")), NOTICES);
}

bool review_is_announced(struct arena *arena, const char *body)
{
    static const char names[] =
        "code review|pr review|pull request review|codex review|claude review|review summary";
    const struct strings lines = visible_lines(arena, body, ANNOUNCING_LINES);

    for (size_t i = 0; i < lines.count; i++) {
        const char *line = text_lower(arena, lines.items[i]);

        /* An author's answer to a review has such a heading too. */
        if (after_any(line, "#|**|codex review:") && holds_any(line, names))
            return !holds_any(line, "address|respon|feedback|fixes|request for|in progress");
    }
    return false;
}
