#include "report/outline.h"

#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

bool outline_is_drawable(double value)
{
    /* Past this, whole numbers are no longer exact and ticks cannot be labelled. */
    return fabs(value) < 1e15;
}

static bool has_points(const struct chart *chart)
{
    if (!chart || (chart->kind != CHART_PLOT && chart->labels.count == 0))
        return false;
    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        for (size_t j = 0; j < series->points.count; j++) {
            const struct chart_point *point = &series->points.items[j];

            if (outline_is_drawable(point->x) && outline_is_drawable(point->y))
                return true;
        }
    }
    return false;
}

const struct chart *outline_lead_chart(const struct results *results)
{
    if (results->findings.count == 0 || results->is_document)
        return NULL;
    const struct chart *chart = results->findings.items[0]->chart;

    return has_points(chart) ? chart : NULL;
}

static bool is_recorded_column(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table_row_count(table); row++) {
        if (!text_equal(table->cells.items[row * table->columns.count + column].text, NOT_RECORDED))
            return true;
    }
    return false;
}

/* NULL if no column is left. */
static const struct table *recorded_columns(struct arena *arena, const struct table *table)
{
    const size_t width = table->columns.count;
    struct table *kept = arena_alloc(arena, sizeof *kept);
    bool *is_kept = arena_array(arena, width, sizeof *is_kept);

    kept->title = table->title;
    for (size_t column = 0; column < width; column++) {
        is_kept[column] = is_recorded_column(table, column);
        if (is_kept[column])
            *ARRAY_PUSH(arena, &kept->columns) = table->columns.items[column];
    }
    if (kept->columns.count == 0)
        return NULL;
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t column = 0; column < width; column++) {
            if (is_kept[column])
                *ARRAY_PUSH(arena, &kept->cells) = table->cells.items[row * width + column];
        }
    }
    return kept;
}

static bool has_other_chart(const struct section *section, const struct chart *chart)
{
    for (size_t i = 0; i < section->blocks.count; i++) {
        const struct chart *other = section->blocks.items[i].chart;

        if (other != chart && has_points(other))
            return true;
    }
    return false;
}

static bool is_shown(const struct block *block, const struct section *section,
                     const struct chart *lead)
{
    switch (block->kind) {
    case BLOCK_PARAGRAPH:
        return block->text != NULL;
    case BLOCK_LIST:
        return block->items.count > 0;
    case BLOCK_CHART:
        return has_points(block->chart) &&
               !(block->chart == lead && has_other_chart(section, lead));
    default:
        return block->table != NULL;
    }
}

static void add_section(struct arena *arena, struct outline *outline, const struct section *section,
                        const struct chart *lead)
{
    struct section kept = { section->name, section->title, section->conclusion };

    for (size_t i = 0; i < section->blocks.count; i++) {
        struct block block = section->blocks.items[i];

        if (block.kind == BLOCK_TABLE)
            block.table = recorded_columns(arena, block.table);
        if (is_shown(&block, section, lead))
            *ARRAY_PUSH(arena, &kept.blocks) = block;
    }
    if (kept.conclusion || kept.blocks.count > 0)
        *ARRAY_PUSH(arena, &outline->sections) = kept;
}

struct rule_tally {
    const char *rule;
    int64_t shown;
    int64_t cut;
};

struct rule_tallies {
    ARRAY(struct rule_tally) rules;
};

static struct rule_tally *tally_of(struct arena *arena, struct rule_tallies *tallies,
                                   const char *rule)
{
    for (size_t i = 0; i < tallies->rules.count; i++) {
        if (text_equal(tallies->rules.items[i].rule, rule))
            return &tallies->rules.items[i];
    }
    struct rule_tally *tally = ARRAY_PUSH(arena, &tallies->rules);

    *tally = (struct rule_tally){ rule };
    return tally;
}

static const char *describe_cut(struct arena *arena, const struct rule_tallies *tallies,
                                size_t shown, size_t all)
{
    struct strings parts = { 0 };

    for (size_t i = 0; i < tallies->rules.count; i++) {
        const struct rule_tally *tally = &tallies->rules.items[i];

        if (tally->cut > 0)
            strings_add(
                arena, &parts,
                arena_printf(arena, "%s of %s", phrase_number(arena, tally->cut), tally->rule));
    }
    return arena_printf(arena, "These are %s findings. Only findings.json has the others: %s.",
                        phrase_of(arena, (int64_t)shown, (int64_t)all),
                        phrase_list(arena, &parts, parts.count));
}

/* In a long list, one rule must not crowd out the others. */
static void choose_findings(struct arena *arena, struct outline *outline,
                            const struct results *results)
{
    const size_t count = results->findings.count;
    const bool do_all_fit = count <= MOST_FINDINGS;
    struct rule_tallies tallies = { 0 };

    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = results->findings.items[i];
        struct rule_tally *tally = tally_of(arena, &tallies, finding->rule->id);

        if (do_all_fit ||
            (tally->shown < MOST_OF_RULE && outline->findings.count < MOST_FINDINGS)) {
            *ARRAY_PUSH(arena, &outline->findings) = finding;
            tally->shown++;
        } else {
            tally->cut++;
        }
    }
    if (!do_all_fit)
        outline->cut_findings = describe_cut(arena, &tallies, outline->findings.count, count);
}

struct outline outline_make(struct arena *arena, const struct results *results)
{
    const struct chart *lead = outline_lead_chart(results);
    struct outline outline = { 0 };

    choose_findings(arena, &outline, results);
    for (size_t i = 0; i < results->sections.count; i++)
        add_section(arena, &outline, results->sections.items[i], lead);
    if (results->sources) {
        struct section sources = *results->sources;

        sources.name = text_or(sources.name, "sources");
        sources.title = text_or(sources.title, "What was read");
        add_section(arena, &outline, &sources, lead);
    }
    return outline;
}

const char *outline_title(const struct results *results)
{
    return text_or(results->title, "Workflow report");
}

const char *outline_byline(struct arena *arena, const struct results *results)
{
    const char *made = timestamp_minute(arena, results->time_ms);

    if (!results->scope)
        return arena_printf(arena, "Made %s", made);
    return arena_printf(arena, "%s · made %s", results->scope, made);
}

const char *outline_standing(struct arena *arena, const struct finding *finding)
{
    return arena_printf(
        arena, "%s%s%s%s%s", severity_name(finding->severity),
        finding->is_suspected ? ", suspected" : "", finding->is_resolved ? ", resolved" : "",
        finding->is_history ? ", history" : "", finding->accepted_reason ? ", accepted" : "");
}

const char *outline_date(struct arena *arena, const struct finding *finding)
{
    return finding->time_ms > 0 ? timestamp_date(arena, finding->time_ms, ZONE_LOCAL) : NULL;
}

const char *outline_small_print(struct arena *arena, const struct finding *finding)
{
    struct strings sentences = { 0 };

    if (finding->accepted_reason)
        strings_add(arena, &sentences,
                    arena_printf(arena, "Accepted until %s: “%s”.", finding->accepted_until,
                                 finding->accepted_reason));
    if (finding->caveat)
        strings_add(arena, &sentences, finding->caveat);
    if (!text_equal(finding->first_seen, finding->last_seen))
        strings_add(arena, &sentences,
                    arena_printf(arena, "First reported on %s.", finding->first_seen));
    return sentences.count ? strings_join(arena, &sentences, " ") : NULL;
}

const char *outline_place(struct arena *arena, const struct evidence *evidence)
{
    if (evidence->line <= 0)
        return evidence->file;
    return arena_printf(arena, "%s:%" PRId64, evidence->file, evidence->line);
}

struct strings outline_snippet_lines(struct arena *arena, const char *snippet)
{
    struct strings lines = { 0 };
    struct buf line = { 0 };

    for (const char *rest = text_or(snippet, ""); *rest;) {
        const size_t length = strcspn(rest, "\t\r\n");
        const char separator = rest[length];

        text_add_printable(&line, arena_strndup(arena, rest, length));
        rest += separator ? length + 1 : length;
        if (separator == '\t')
            buf_putc(&line, '\t'); /* a Makefile depends on them */
        if (separator == '\n' || !*rest)
            strings_add(arena, &lines, buf_finish(&line, arena));
    }
    return lines;
}

size_t outline_open_rows(size_t shown)
{
    /* The switch would take as much room as a single row. */
    return shown > OPEN_ROWS + 1 ? OPEN_ROWS : shown;
}

const char *outline_cut_rows(struct arena *arena, const struct table *table)
{
    if (table_row_count(table) <= MOST_ROWS)
        return NULL;
    return arena_printf(arena, "The table ends after %s rows.",
                        phrase_of(arena, MOST_ROWS, (int64_t)table_row_count(table)));
}
