/* Findings: the top ones as cards, the rest as rows that unfold. */
#include "base/phrase.h"
#include "report/html/parts.h"
#include "report/markup.h"

static enum tone severity_tone(const struct finding *finding)
{
    static const enum tone tones[] = {
        [SEVERITY_INFO] = TONE_PRIMARY,
        [SEVERITY_WARNING] = TONE_WARNING,
        [SEVERITY_ERROR] = TONE_BAD,
    };

    return tones[finding->severity];
}

static void add_badges(struct buf *out, struct arena *arena, const struct finding *finding)
{
    markup_open(out, "span", "badges");
    markup_element(out, "span", "badge", severity_name(finding->severity));
    if (finding->is_suspected)
        markup_element(out, "span", "badge suspected", "suspected");
    if (finding->is_resolved)
        markup_element(out, "span", "badge good", "resolved");
    if (finding->is_history)
        markup_element(out, "span", "badge suspected", "history");
    if (finding->accepted_reason)
        markup_element(out, "span", "badge suspected", "accepted");
    markup_element(out, "span", "small", outline_date(arena, finding));
    markup_close(out, "span");
}

static void add_row(struct buf *out, const char *label, const char *text)
{
    if (!text)
        return;
    markup_element(out, "dt", NULL, label);
    markup_element(out, "dd", NULL, text);
}

static void add_snippet_line(struct buf *out, struct arena *arena, const char *line)
{
    for (const char *tab = strchr(line, '\t'); tab; tab = strchr(line, '\t')) {
        markup_text(out, arena_strndup(arena, line, (size_t)(tab - line)));
        buf_putc(out, '\t');
        line = tab + 1;
    }
    markup_text(out, line);
    buf_putc(out, '\n');
}

static void add_fix(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const struct strings lines = outline_snippet_lines(arena, finding->snippet);

    if (!finding->fix && lines.count == 0)
        return;
    markup_element(out, "dt", NULL, "Fix");
    markup_open(out, "dd", NULL);
    markup_text(out, finding->fix);
    if (lines.count > 0) {
        buf_puts(out, "<pre><code>");
        for (size_t i = 0; i < lines.count; i++)
            add_snippet_line(out, arena, lines.items[i]);
        buf_puts(out, "</code></pre>");
    }
    markup_close(out, "dd");
}

/* The line has an element of its own, so that a narrow page does not break inside the number. */
static void add_place(struct buf *out, const struct evidence *place)
{
    if (place->url)
        buf_printf(out, "<a href=\"%s\">", place->url);
    markup_open(out, "code", NULL);
    markup_text(out, place->file);
    if (place->line > 0)
        buf_printf(out, "<span>:%" PRId64 "</span>", place->line);
    markup_close(out, "code");
    if (place->url)
        markup_close(out, "a");
}

static void add_places(struct buf *out, const struct evidence *places, size_t count)
{
    markup_open(out, "ul", "evidence");
    for (size_t i = 0; i < count; i++) {
        markup_open(out, "li", NULL);
        add_place(out, &places[i]);
        markup_element(out, "span", NULL, places[i].note);
        markup_close(out, "li");
    }
    markup_close(out, "ul");
}

static void add_evidence(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const size_t open = at_most(finding->evidence.count, OPEN_EVIDENCE);
    const size_t folded = finding->evidence.count - open;

    if (open == 0)
        return;
    markup_element(out, "dt", NULL, "Evidence");
    markup_open(out, "dd", NULL);
    add_places(out, finding->evidence.items, open);
    if (folded > 0) {
        markup_open(out, "details", "more");
        markup_element(out, "summary", NULL, phrase_count(arena, (int64_t)folded, "more place"));
        add_places(out, finding->evidence.items + open, folded);
        markup_close(out, "details");
    }
    markup_close(out, "dd");
}

static void add_diagnosis(struct buf *out, const struct report *report,
                          const struct finding *finding, const struct chart *chart)
{
    markup_element(out, "p", NULL, finding->summary);
    if (chart)
        html_chart(out, report, chart);
    markup_open(out, "dl", "rows");
    add_row(out, "Cost", finding->cost);
    add_row(out, finding->knows_cause ? "Cause" : "Likely cause", finding->cause);
    add_fix(out, report->arena, finding);
    add_evidence(out, report->arena, finding);
    markup_close(out, "dl");
    markup_element(out, "p", "small", outline_small_print(report->arena, finding));
}

static void add_finding(struct buf *out, const struct report *report, size_t rank)
{
    const struct finding *finding = report->outline.findings.items[rank];
    const bool is_card = rank < OPEN_FINDINGS;
    const char *tag = is_card ? "article" : "details";
    const char *heading_tag = is_card ? "div" : "summary";

    buf_printf(out, "<%s class=\"%s %s\"", tag, is_card ? "card" : "folded",
               markup_tone(severity_tone(finding)));
    markup_attribute(out, "id", finding->id);
    buf_putc(out, '>');
    markup_open(out, heading_tag, "headline");
    add_badges(out, report->arena, finding);
    markup_element(out, "h3", NULL, finding->title);
    markup_close(out, heading_tag);
    add_diagnosis(out, report, finding, rank == 0 ? outline_lead_chart(report->results) : NULL);
    markup_close(out, tag);
}

void html_findings(struct buf *out, const struct report *report)
{
    const size_t count = report->outline.findings.count;

    if (count == 0)
        return;
    html_open_section(out, "findings", "Findings");
    for (size_t rank = 0; rank < count; rank++)
        add_finding(out, report, rank);
    markup_element(out, "p", "small", report->outline.cut_findings);
    markup_close(out, "section");
}
