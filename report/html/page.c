/* index.html: one file that needs no network and no script. */
#include "base/text.h"
#include "report/chart/svg.h"
#include "report/html/parts.h"
#include "report/markup.h"

static const unsigned char page_style[] = {
#include "report/html/page.css.inc"
    0
};

static const char head_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
    " style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta name=\"generator\" content=\"debrief\">\n"
    "<meta name=\"color-scheme\" content=\"light dark\">\n";

static void add_head(struct buf *out, const struct results *results)
{
    buf_puts(out, head_start);
    markup_element(out, "title", NULL, outline_title(results));
    buf_printf(out, "<style>\n%s\n%s</style>\n</head>\n", svg_style_sheet(),
               (const char *)page_style);
}

static bool is_only_digits(const char *text, size_t length)
{
    return strspn(text, "0123456789") >= length;
}

/* For a tile's narrow lines: no break in "3 of 8", "8 h 30 min" or a last "epic 2". */
static const char *bind_numbers(struct arena *arena, const char *clause)
{
    static const char no_break_space[] = "\u00a0";
    const size_t length = strlen(clause);
    struct buf bound = { 0 };
    bool is_in_figure = false;

    for (size_t i = 0; i < length; i++) {
        const bool follows_digit = i > 0 && is_digit(clause[i - 1]);

        if (clause[i] != ' ') {
            buf_putc(&bound, clause[i]);
            continue;
        }
        is_in_figure = follows_digit ? !text_starts_with(clause + i, " in ")
                                     : is_in_figure && is_digit(clause[i + 1]);
        const bool is_bound = is_in_figure || is_only_digits(clause + i + 1, length - i - 1);

        buf_puts(&bound, is_bound ? no_break_space : " ");
    }
    return buf_finish(&bound, arena);
}

static void add_comparison(struct buf *out, struct arena *arena, const struct key_figure *figure)
{
    if (figure->comparison)
        markup_element(out, "dd", arena_printf(arena, "comparison %s", markup_tone(figure->tone)),
                       bind_numbers(arena, figure->comparison));
}

static void add_figures(struct buf *out, const struct report *report)
{
    const struct results *results = report->results;

    if (results->figures.count == 0)
        return;
    markup_open(out, "dl", "figures");
    for (size_t i = 0; i < results->figures.count; i++) {
        const struct key_figure *figure = &results->figures.items[i];

        markup_open(out, "div", NULL);
        markup_element(out, "dt", NULL, figure->label);
        markup_element(out, "dd", "value", figure->value);
        markup_element(out, "dd", NULL, figure->detail);
        add_comparison(out, report->arena, figure);
        markup_close(out, "div");
    }
    markup_close(out, "dl");
}

static void add_link(struct buf *out, const char *anchor, const char *text)
{
    buf_puts(out, "<a href=\"#");
    markup_text(out, anchor);
    buf_puts(out, "\">");
    markup_text(out, text);
    markup_close(out, "a");
}

static void add_contents(struct buf *out, const struct report *report)
{
    if (report->outline.sections.count < 3)
        return;
    buf_puts(out, "<nav aria-label=\"Sections\">");
    for (size_t i = 0; i < report->outline.sections.count; i++) {
        const struct section *section = &report->outline.sections.items[i];

        add_link(out, section->name, section->title);
    }
    markup_close(out, "nav");
}

static void add_header(struct buf *out, const struct report *report)
{
    const struct results *results = report->results;

    markup_open(out, "header", NULL);
    markup_element(out, "h1", NULL, outline_title(results));
    markup_element(out, "p", "byline", outline_byline(report->arena, results));
    markup_element(out, "p",
                   arena_printf(report->arena, "verdict %s", markup_tone(results->verdict_tone)),
                   results->verdict);
    add_figures(out, report);
    add_contents(out, report);
    markup_element(out, "p", "notice", gallery_note(report->arena, &report->gallery));
    markup_close(out, "header");
}

static void add_gaps(struct buf *out, const struct results *results)
{
    if (results->gaps.count == 0 || results->is_document)
        return;
    html_open_section(out, "not-measured", GAPS_TITLE);
    markup_open(out, "dl", "rows gaps");
    for (size_t i = 0; i < results->gaps.count; i++) {
        markup_element(out, "dt", NULL, text_or(results->gaps.items[i].analyzer, ""));
        markup_element(out, "dd", NULL, text_or(results->gaps.items[i].need, ""));
    }
    markup_close(out, "dl");
    markup_close(out, "section");
}

void format_html(struct buf *out, const struct report *report)
{
    add_head(out, report->results);
    buf_puts(out, "<body>\n");
    add_header(out, report);
    buf_puts(out, "<main>\n");
    if (!report->results->is_document)
        html_findings(out, report);
    for (size_t i = 0; i < report->outline.sections.count; i++)
        html_section(out, report, &report->outline.sections.items[i]);
    add_gaps(out, report->results);
    buf_puts(out, "</main>\n");
    markup_element(out, "footer", NULL, "Written by debrief " DEBRIEF_VERSION);
    buf_puts(out, "</body>\n</html>\n");
}
