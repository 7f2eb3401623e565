#include "report/markdown/writer.h"

#include "base/phrase.h"
#include "base/text.h"
#include "report/markup.h"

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

    if (rank < OPEN_FINDINGS)
        writer_add_block(writer, "### ", writer_heading(writer, rank), "");
    else
        writer_open_fold(writer, writer_heading(writer, rank));
    writer_add_block(writer, "", finding->summary, "");
    if (rank == 0 && outline->lead_chart)
        writer->add_chart(writer, outline->lead_chart);
    writer_add_block(writer, "**When:** ", outline_date(writer->arena, finding), "");
    writer_add_block(writer, "**Cost:** ", finding->cost, "");
    writer_add_block(writer, "**Likely cause:** ", finding->cause, "");
    writer_add_block(writer, "**Fix:** ", finding->fix, "");
    if (snippet.count > 0)
        markdown_add_block(writer->out, writer->arena, &snippet);
    add_evidence(writer, finding);
    writer_add_block(writer, "<sub>", outline_small_print(writer->arena, finding), "</sub>");
    if (rank >= OPEN_FINDINGS)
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
