/* index.html: one file that needs no network and no script. */
#include "report/format.h"

enum {
    LONGEST_UNBROKEN_CELL = 24 /* characters */
};

static const unsigned char page_style[] = {
#include "report/page.css.inc"
    0
};

static const char head_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
    " style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta name=\"generator\" content=\"debrief\">\n"
    "<meta name=\"color-scheme\" content=\"light dark\">\n";

static void add_picture(struct buf *out, const struct chart *chart, const struct picture *picture,
                        const char *size)
{
    buf_printf(out, "<svg class=\"%s\" viewBox=\"0 0 %.0f %.0f\" role=\"img\"", size,
               picture->width, picture->height);
    markup(out, " aria-label=\"%s\">\n", gallery_alternative(chart));
    buf_printf(out, "%s</svg>\n", picture->shapes);
}

/* With its title and legend, or its description if it was not drawn. */
static void add_chart(struct buf *out, const struct report *report, const struct chart *chart)
{
    const struct drawing *drawing = gallery_find(&report->gallery, chart);

    if (!drawing && !chart->description)
        return;
    buf_puts(out, "<figure><figcaption>");
    markup_if(out, "<span class=\"label\">%s</span>\n", chart->title);
    if (!drawing) {
        markup(out, "</figcaption>\n<p class=\"described\">%s</p>\n</figure>\n",
               chart->description);
        return;
    }
    buf_puts(out, "<span class=\"legend\">");
    for (size_t i = 0; i < drawing->legend.count; i++) {
        buf_printf(out, "<span><svg width=\"%d\" height=\"%d\" aria-hidden=\"true\">%s</svg>",
                   SWATCH_WIDTH, SWATCH_HEIGHT, drawing->legend.items[i].swatch);
        markup(out, "%s</span>\n", drawing->legend.items[i].name);
    }
    buf_puts(out, "</span>\n</figcaption>\n");
    add_picture(out, chart, &drawing->wide, "wide");
    add_picture(out, chart, &drawing->narrow, "narrow");
    buf_puts(out, "</figure>\n");
}

static void open_fold(struct buf *out, struct arena *arena, size_t count, const char *noun)
{
    markup(out, "<details class=\"more\"><summary>%s</summary>\n",
           phrase_count(arena, (int64_t)count, noun));
}

static void add_badges(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const struct strings words = text_split(arena, outline_standing(arena, finding), ',');

    markup(out, "<span class=\"badges\"><span class=\"badge\">%s</span>\n", words.items[0]);
    for (size_t i = 1; i < words.count; i++)
        markup(out, "<span class=\"badge %s\">%s</span>\n",
               text_equal(words.items[i], "resolved") ? "good" : "suspected", words.items[i]);
    markup_if(out, "<span class=\"small\">%s</span>\n", outline_date(arena, finding));
    buf_puts(out, "</span>\n");
}

static void add_fix(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const struct strings lines = outline_snippet_lines(arena, finding->snippet);

    if (!finding->fix && lines.count == 0)
        return;
    markup(out, "<dt>Fix</dt>\n<dd>%s", finding->fix);
    if (lines.count > 0) {
        buf_puts(out, "<pre><code>");
        markup_lines(out, strings_join(arena, &lines, "\n"));
        buf_puts(out, "\n</code></pre>");
    }
    buf_puts(out, "</dd>\n");
}

/* The line has an element of its own, so that a narrow page does not break inside the number. */
static void add_places(struct buf *out, const struct evidence *places, size_t count)
{
    buf_puts(out, "<ul class=\"evidence\">");
    for (const struct evidence *place = places; place < places + count; place++) {
        buf_puts(out, "<li>");
        markup_if(out, "<a href=\"%s\">", place->url);
        markup(out, "<code>%s", place->file);
        if (place->line > 0)
            buf_printf(out, "<span>:%" PRId64 "</span>", place->line);
        buf_puts(out, place->url ? "</code>\n</a>\n" : "</code>\n");
        markup_if(out, "<span>%s</span>\n", place->note);
        buf_puts(out, "</li>\n");
    }
    buf_puts(out, "</ul>\n");
}

static void add_evidence(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const size_t open = at_most(finding->evidence.count, OPEN_EVIDENCE);
    const size_t folded = finding->evidence.count - open;

    if (open == 0)
        return;
    buf_puts(out, "<dt>Evidence</dt>\n<dd>");
    add_places(out, finding->evidence.items, open);
    if (folded > 0) {
        open_fold(out, arena, folded, "more place");
        add_places(out, finding->evidence.items + open, folded);
        buf_puts(out, "</details>\n");
    }
    buf_puts(out, "</dd>\n");
}

/* The top ones are cards, the rest rows that unfold. */
static void add_finding(struct buf *out, const struct report *report, size_t rank)
{
    static const enum tone tones[] = { TONE_PRIMARY, TONE_WARNING, TONE_BAD }; /* by severity */
    const struct finding *finding = report->outline.findings.items[rank];
    const bool is_card = rank < report->outline.open_findings;
    const char *tag = is_card ? "article" : "details";
    const char *heading_tag = is_card ? "div" : "summary";

    markup(out, "<%s class=\"%s %s\" id=\"%s\"><%s class=\"headline\">", tag,
           is_card ? "card" : "folded", markup_tone(tones[finding->severity]), finding->id,
           heading_tag);
    add_badges(out, report->arena, finding);
    markup(out, "<h3>%s</h3>\n</%s>\n", finding->title, heading_tag);
    markup_if(out, "<p>%s</p>\n", finding->summary);
    if (rank == 0 && report->outline.lead_chart)
        add_chart(out, report, report->outline.lead_chart);
    buf_puts(out, "<dl class=\"rows\">");
    markup_if(out, "<dt>Cost</dt>\n<dd>%s</dd>\n", finding->cost);
    if (finding->cause)
        markup(out, "<dt>%s</dt>\n<dd>%s</dd>\n", finding->knows_cause ? "Cause" : "Likely cause",
               finding->cause);
    add_fix(out, report->arena, finding);
    add_evidence(out, report->arena, finding);
    buf_puts(out, "</dl>\n");
    markup_if(out, "<p class=\"small\">%s</p>\n", outline_small_print(report->arena, finding));
    markup(out, "</%s>\n", tag);
}

static void open_section(struct buf *out, const char *anchor, const char *title)
{
    markup(out, "<section id=\"%s\">\n<h2>%s</h2>\n", anchor, title);
}

static void add_findings(struct buf *out, const struct report *report)
{
    open_section(out, "findings", "Findings");
    for (size_t rank = 0; rank < report->outline.findings.count; rank++)
        add_finding(out, report, rank);
    markup_if(out, "<p class=\"small\">%s</p>\n", report->outline.cut_findings);
    buf_puts(out, "</section>\n");
}

static void add_cell(struct buf *out, struct arena *arena, const struct table_cell *cell,
                     bool is_numeric)
{
    struct strings classes = { 0 };

    if (is_numeric || utf8_count(cell->text) > LONGEST_UNBROKEN_CELL)
        strings_add(arena, &classes, is_numeric ? "number" : "long");
    if (cell->tone != TONE_PLAIN)
        strings_add(arena, &classes, arena_printf(arena, "toned %s", markup_tone(cell->tone)));
    if (classes.count > 0)
        markup(out, "<td class=\"%s\">", strings_join(arena, &classes, " "));
    else
        buf_puts(out, "<td>");
    markup_if(out, "<a href=\"%s\">", cell->link);
    markup(out, cell->link ? "%s</a>\n</td>\n" : "%s</td>\n", cell->text);
}

/* Folded rows stay in the table, so that columns line up. The <details> is only their switch. */
static void add_table(struct buf *out, struct arena *arena, const struct table *table)
{
    const struct table_column *columns = table->columns.items;
    const size_t width = table->columns.count;
    const size_t shown = at_most(table_row_count(table), MOST_ROWS);
    const size_t open = outline_open_rows(shown);

    buf_puts(out, "<div class=\"table\">");
    markup_if(out, "<h3 class=\"label\">%s</h3>\n", table->title);
    buf_puts(out, "<div class=\"scroll\"><table><thead><tr>");
    for (size_t i = 0; i < width; i++)
        markup(out, columns[i].is_numeric ? "<th class=\"number\">%s</th>\n" : "<th>%s</th>\n",
               columns[i].title);
    buf_puts(out, "</tr></thead>\n<tbody>");
    for (size_t row = 0; row < shown; row++) {
        buf_puts(out, row == open ? "</tbody>\n<tbody class=\"rest\"><tr>" : "<tr>");
        for (size_t i = 0; i < width; i++)
            add_cell(out, arena, &table->cells.items[row * width + i], columns[i].is_numeric);
        buf_puts(out, "</tr>\n");
    }
    buf_puts(out, "</tbody>\n</table></div>\n");
    if (shown > open) {
        open_fold(out, arena, shown - open, "more row");
        buf_puts(out, "</details>\n");
    }
    if (shown < table_row_count(table))
        markup(out, "<p class=\"small\">The table ends after %s rows.</p>\n",
               phrase_of(arena, MOST_ROWS, (int64_t)table_row_count(table)));
    buf_puts(out, "</div>\n");
}

static void add_list(struct buf *out, const struct block *block)
{
    markup_if(out, "<h3 class=\"label\">%s</h3>\n", block->text);
    buf_puts(out, "<ul class=\"list\">");
    for (size_t i = 0; i < block->items.count; i++)
        markup_if(out, "<li>%s</li>\n", block->items.items[i]);
    buf_puts(out, "</ul>\n");
}

static void add_section(struct buf *out, const struct report *report, const struct section *section)
{
    open_section(out, section->name, section->title);
    markup_if(out, "<p class=\"conclusion\">%s</p>\n", section->conclusion);
    for (size_t i = 0; i < section->blocks.count; i++) {
        const struct block *block = &section->blocks.items[i];

        if (block->kind == BLOCK_CHART)
            add_chart(out, report, block->chart);
        else if (block->kind == BLOCK_TABLE)
            add_table(out, report->arena, block->table);
        else if (block->kind == BLOCK_LIST)
            add_list(out, block);
        else
            markup(out, "<p>%s</p>\n", block->text);
    }
    buf_puts(out, "</section>\n");
}

static void add_figures(struct buf *out, const struct key_figures *figures)
{
    if (figures->count == 0)
        return;
    buf_puts(out, "<div>");
    markup_if(out, "<h2 class=\"label\">%s</h2>\n", figures->project);
    buf_puts(out, "<dl class=\"figures\">");
    for (size_t i = 0; i < figures->count; i++) {
        const struct key_figure *figure = &figures->items[i];

        markup(out, "<div><dt>%s</dt>\n<dd class=\"value\">%s</dd>\n", figure->label,
               figure->value);
        markup_if(out, "<dd>%s</dd>\n", figure->detail);
        if (figure->comparison)
            markup(out, "<dd class=\"comparison %s\">%s</dd>\n", markup_tone(figure->tone),
                   figure->comparison);
        buf_puts(out, "</div>\n");
    }
    buf_puts(out, "</dl></div>\n");
}

static void add_header(struct buf *out, const struct report *report)
{
    const struct results *results = report->results;
    const struct outline *outline = &report->outline;

    markup(out, "<header><h1>%s</h1>\n<p class=\"byline\">%s</p>\n", outline->title,
           outline->byline);
    if (results->verdict)
        markup(out, "<p class=\"verdict %s\">%s</p>\n", markup_tone(results->verdict_tone),
               results->verdict);
    buf_puts(out, outline->figures->project ? "<div class=\"by-project\">" : "<div>");
    for (size_t i = 0; i < outline->figure_groups; i++)
        add_figures(out, &outline->figures[i]);
    buf_puts(out, "</div>\n");
    if (outline->sections.count >= 3) {
        buf_puts(out, "<nav aria-label=\"Sections\">");
        for (size_t i = 0; i < outline->sections.count; i++)
            markup(out, "<a href=\"#%s\">%s</a>\n", outline->sections.items[i].name,
                   outline->sections.items[i].title);
        buf_puts(out, "</nav>\n");
    }
    markup_if(out, "<p class=\"notice\">%s</p>\n", gallery_note(report->arena, &report->gallery));
    buf_puts(out, "</header>\n");
}

static void add_gaps(struct buf *out, const struct results *results)
{
    open_section(out, "not-measured", GAPS_TITLE);
    buf_puts(out, "<dl class=\"rows gaps\">");
    for (size_t i = 0; i < results->gaps.count; i++)
        markup(out, "<dt>%s</dt>\n<dd>%s</dd>\n", results->gaps.items[i].analyzer,
               results->gaps.items[i].need);
    buf_puts(out, "</dl>\n</section>\n");
}

void format_html(struct buf *out, const struct report *report)
{
    const struct results *results = report->results;

    buf_puts(out, head_start);
    markup(out, "<title>%s</title>\n", report->outline.title);
    buf_printf(out, "<style>\n%s\n%s</style>\n</head>\n<body>\n", (const char *)chart_style,
               (const char *)page_style);
    add_header(out, report);
    buf_puts(out, "<main>\n");
    if (results->findings.count > 0 && !results->is_document)
        add_findings(out, report);
    for (size_t i = 0; i < report->outline.sections.count; i++)
        add_section(out, report, &report->outline.sections.items[i]);
    if (results->gaps.count > 0 && !results->is_document)
        add_gaps(out, results);
    buf_puts(out, "</main>\n<footer>Written by debrief " DEBRIEF_VERSION "</footer>\n");
    buf_puts(out, "</body>\n</html>\n");
}
