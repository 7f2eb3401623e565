#include "report/markdown/writer.h"

#include <strings.h>

#define WORD_JOINER "\xE2\x81\xA0"

static const char *printable(struct arena *arena, const char *text)
{
    return text_trim(arena, text_shorten(arena, text_or(text, ""), SIZE_MAX));
}

/* Whether the character would make its line a heading, a quote, a list or a command to CI. */
static bool starts_block(const char *line, const char *at)
{
    if (at == line)
        return strchr("#>:=", *at) || (strchr("+-", *at) && !is_alphanumeric(at[1]));
    const bool follows_number = at == line + strspn(line, "0123456789");

    return follows_number && strchr(".)", *at) && (at[1] == ' ' || !at[1]);
}

static bool needs_backslash(const char *line, const char *at)
{
    switch (*at) {
    case '_':
        return at == line || !is_alphanumeric(at[-1]) || !is_alphanumeric(at[1]);
    case '$': /* one that could end a formula */
        return !is_digit(at[1]);
    case '#': /* would end a heading */
        return at == line || !at[1];
    default:
        return strchr("\\`*[]|~", *at) || starts_block(line, at);
    }
}

const char *markdown_text(struct arena *arena, const char *text)
{
    const char *line = printable(arena, text);
    struct buf out = { 0 };

    for (const char *at = line; *at; at++) {
        if (*at == '<')
            buf_puts(&out, "&lt;");
        else if (*at == '&' && (is_letter(at[1]) || at[1] == '#'))
            buf_puts(&out, "&amp;");
        else if (needs_backslash(line, at))
            buf_printf(&out, "\\%c", *at);
        else
            buf_putc(&out, *at);
    }
    return buf_finish(&out, arena);
}

static bool starts_autolink(const char *text, const char *at)
{
    const bool starts_word = at == text || !(is_alphanumeric(at[-1]) || at[-1] == ':');

    switch (*at) {
    case '@':
        return is_alphanumeric(at[1]);
    case '#':
        return is_digit(at[1]);
    case ':':
        return text_starts_with(at, "://") ||
               (starts_word && (is_alphanumeric(at[1]) || at[1] == '+' || at[1] == '-'));
    default:
        return starts_word && (strncasecmp(at, "www.", 4) == 0 ||
                               (strncasecmp(at, "gh-", 3) == 0 && is_digit(at[3])));
    }
}

/* GitHub looks for these after it has read the Markdown, so a backslash would not help. */
const char *markdown_without_autolinks(struct arena *arena, const char *text)
{
    struct buf out = { 0 };

    for (const char *at = text_or(text, ""); *at; at++) {
        buf_putc(&out, *at);
        if (starts_autolink(text, at))
            buf_puts(&out, WORD_JOINER);
    }
    return buf_finish(&out, arena);
}

/* More backquotes than the text has in a row. */
static const char *fence_for(struct arena *arena, const char *text, size_t shortest)
{
    size_t length = shortest;

    for (const char *run = strchr(text, '`'); run; run = strchr(run + strspn(run, "`"), '`')) {
        if (strspn(run, "`") >= length)
            length = strspn(run, "`") + 1;
    }
    return memset(arena_alloc(arena, length + 1), '`', length);
}

const char *markdown_code(struct arena *arena, const char *text)
{
    const char *line = printable(arena, text);
    const char *fence = fence_for(arena, line, 1);
    const char *padding = !*line || strchr(line, '`') ? " " : "";

    return arena_printf(arena, "%s%s%s%s%s", fence, padding, line, padding, fence);
}

void markdown_add_block(struct buf *out, struct arena *arena, const struct strings *lines)
{
    const char *code = strings_join(arena, lines, "\n");
    const char *fence = fence_for(arena, code, 3);

    buf_printf(out, "%s\n%s\n%s\n\n", fence, code, fence);
}

static const char *unlinked(const struct writer *writer, const char *text)
{
    return writer->is_autolinked ? markdown_without_autolinks(writer->arena, text) : text;
}

static const char *writer_text(const struct writer *writer, const char *text)
{
    return markdown_text(writer->arena, unlinked(writer, text));
}

void writer_add_block(const struct writer *writer, const char *before, const char *text,
                      const char *after)
{
    if (text && *text)
        buf_printf(writer->out, "%s%s%s\n\n", before, writer_text(writer, text), after);
}

void writer_open_fold(const struct writer *writer, const char *summary)
{
    markup(writer->out, "<details>\n<summary>%s</summary>\n\n", unlinked(writer, summary));
}

void writer_close_fold(const struct writer *writer)
{
    buf_puts(writer->out, "</details>\n\n");
}

static void add_places(const struct writer *writer, const struct evidence *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *place = markdown_code(writer->arena, outline_place(writer->arena, &places[i]));

        if (places[i].url)
            place = arena_printf(writer->arena, "[%s](%s)", place, places[i].url);
        buf_printf(writer->out, "- %s%s%s\n", place, places[i].note ? ": " : "",
                   writer_text(writer, places[i].note));
    }
    buf_putc(writer->out, '\n');
}

static void add_evidence(const struct writer *writer, const struct finding *finding)
{
    const size_t open = at_most(finding->evidence.count, OPEN_EVIDENCE);
    const size_t folded = finding->evidence.count - open;

    if (open == 0)
        return;
    buf_puts(writer->out, "**Evidence:**\n\n");
    add_places(writer, finding->evidence.items, open);
    if (folded > 0) {
        writer_open_fold(writer, phrase_count(writer->arena, (int64_t)folded, "more place"));
        add_places(writer, finding->evidence.items + open, folded);
        writer_close_fold(writer);
    }
}

const char *writer_heading(const struct writer *writer, size_t rank)
{
    const struct finding *finding = writer->report->outline.findings.items[rank];
    const char *standing = outline_standing(writer->arena, finding);

    return arena_printf(writer->arena, "%s: %s", phrase_capitalised(writer->arena, standing),
                        text_or(finding->title, finding->rule->id));
}

void writer_add_finding(const struct writer *writer, size_t rank)
{
    const struct outline *outline = &writer->report->outline;
    const struct finding *finding = outline->findings.items[rank];
    const struct strings snippet = outline_snippet_lines(writer->arena, finding->snippet);

    if (rank < outline->open_findings)
        writer_add_block(writer, "### ", writer_heading(writer, rank), "");
    else
        writer_open_fold(writer, writer_heading(writer, rank));
    writer_add_block(writer, "", finding->summary, "");
    if (rank == 0 && outline->lead_chart)
        writer->add_chart(writer, outline->lead_chart);
    writer_add_block(writer, "**When:** ", outline_date(writer->arena, finding), "");
    writer_add_block(writer, "**Cost:** ", finding->cost, "");
    writer_add_block(writer, finding->knows_cause ? "**Cause:** " : "**Likely cause:** ",
                     finding->cause, "");
    writer_add_block(writer, "**Fix:** ", finding->fix, "");
    if (snippet.count > 0)
        markdown_add_block(writer->out, writer->arena, &snippet);
    add_evidence(writer, finding);
    writer_add_block(writer, "<sub>", outline_small_print(writer->arena, finding), "</sub>");
    if (rank >= outline->open_findings)
        writer_close_fold(writer);
}

void writer_add_opening(const struct writer *writer)
{
    writer_add_block(writer, "# ", writer->report->outline.title, "");
    writer_add_block(writer, "", writer->report->outline.byline, "");
    writer_add_block(writer, "> **", writer->report->results->verdict, "**");
}

static void add_figures(const struct writer *writer, const struct key_figures *figures)
{
    writer_add_block(writer, "**", figures->count > 0 ? figures->project : NULL, "**");
    for (size_t i = 0; i < figures->count; i++) {
        const struct key_figure *figure = &figures->items[i];

        buf_printf(writer->out, "- %s: **%s**", writer_text(writer, figure->label),
                   writer_text(writer, figure->value));
        if (figure->detail)
            buf_printf(writer->out, " (%s)", writer_text(writer, figure->detail));
        if (figure->comparison)
            buf_printf(writer->out, " · %s", writer_text(writer, figure->comparison));
        buf_puts(writer->out, i + 1 < figures->count ? "\n" : "\n\n");
    }
}

void writer_add_figures(const struct writer *writer)
{
    for (size_t i = 0; i < writer->report->outline.figure_groups; i++)
        add_figures(writer, &writer->report->outline.figures[i]);
}

void writer_add_gaps(const struct writer *writer)
{
    const struct results *results = writer->report->results;

    if (results->gaps.count == 0)
        return;
    buf_puts(writer->out, "## " GAPS_TITLE "\n\n");
    for (size_t i = 0; i < results->gaps.count; i++)
        buf_printf(writer->out, "- **%s:** %s\n",
                   writer_text(writer, results->gaps.items[i].analyzer),
                   writer_text(writer, results->gaps.items[i].need));
    buf_putc(writer->out, '\n');
}
