#include "report/chart/gallery.h"

#include "base/process.h"
#include "report/chart/canvas.h"

const unsigned char chart_style[] = {
#include "report/chart/chart.css.inc"
    0
};

/* Named by its title, so that a link to it outlasts changes in the rest of the report. */
static const char *new_file_name(struct arena *arena, struct gallery *gallery, const char *title)
{
    const struct strings words = text_split(arena, text_lower(arena, path_slug(arena, title)), '-');
    const char *stem = words.count > 0 ? strings_join(arena, &words, "-") : "chart";
    const char *name = arena_printf(arena, "%s.svg", stem);

    for (size_t number = 2; strings_contain(&gallery->file_names, name); number++)
        name = arena_printf(arena, "%s-%zu.svg", stem, number);
    strings_add(arena, &gallery->file_names, name);
    return name;
}

void gallery_add(struct arena *arena, struct gallery *gallery, const struct chart *chart)
{
    if (!chart || gallery_find(gallery, chart))
        return;
    struct drawing drawing = { chart, new_file_name(arena, gallery, text_or(chart->title, "")) };

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];
        const enum mark mark = chart->kind == CHART_BARS ? MARK_COLUMNS : series->mark;

        if (series->name && series->points.count > 0)
            *ARRAY_PUSH(arena, &drawing.legend) =
                (struct legend_entry){ series->name, svg_swatch(arena, mark, series->tone) };
    }
    *ARRAY_PUSH(arena, &gallery->drawings) = drawing;
}

/* Nothing hovers on a phone. */
static struct canvas lay_out(struct arena *arena, const struct chart *chart, double width,
                             struct buf *script)
{
    struct canvas canvas = { arena, width, .has_tooltips = width == WIDE_PIXELS };

    if (chart->kind == CHART_PLOT)
        layout_plot(&canvas, chart);
    else
        layout_rows(&canvas, chart);
    canvas_finish(&canvas, script);
    return canvas;
}

/* Takes the next document from gnuplot's output. */
static int take_picture(struct picture *picture, const struct canvas *canvas, const char **output,
                        struct error *err)
{
    const char *end = strstr(*output, "</svg>");

    if (!end)
        return error_set(err, "'gnuplot' did not draw every chart");
    const char *document = arena_strndup(canvas->arena, *output, (size_t)(end - *output));

    *picture = (struct picture){ canvas->width, canvas->height, svg_rewrite(canvas, document) };
    *output = end + strlen("</svg>");
    return picture->shapes ? 0 : error_set(err, "'gnuplot' drew an empty chart");
}

void gallery_draw(struct arena *arena, struct gallery *gallery, int64_t timeout_ms)
{
    /* Without -d, gnuplot would run the user's ~/.gnuplot first. */
    static const char *const arguments[] = { "gnuplot", "-d", NULL };
    struct drawing *drawings = gallery->drawings.items;
    const size_t count = 2 * gallery->drawings.count; /* a wide and a narrow one of each */
    struct buf script = { 0 };
    struct error err = { 0 };

    if (count == 0)
        return;
    struct canvas *canvases = arena_array(arena, count, sizeof *canvases);

    for (size_t i = 0; i < count; i++)
        canvases[i] =
            lay_out(arena, drawings[i / 2].chart, i % 2 ? NARROW_PIXELS : WIDE_PIXELS, &script);
    struct process gnuplot = { arguments, buf_finish(&script, arena), timeout_ms };
    int result = process_run(&gnuplot, &err);
    const char *output = buf_text(&gnuplot.output);

    for (size_t i = 0; i < count && result == 0; i++)
        result = take_picture(i % 2 ? &drawings[i / 2].narrow : &drawings[i / 2].wide, &canvases[i],
                              &output, &err);
    if (result < 0)
        *gallery = (struct gallery){ .problem = arena_strdup(arena, err.message) };
    process_free(&gnuplot);
}

const struct drawing *gallery_find(const struct gallery *gallery, const struct chart *chart)
{
    for (size_t i = 0; i < gallery->drawings.count; i++) {
        if (gallery->drawings.items[i].chart == chart)
            return &gallery->drawings.items[i];
    }
    return NULL;
}

const char *gallery_alternative(const struct chart *chart)
{
    return text_or(chart->description, text_or(chart->title, "Chart"));
}

const char *gallery_note(struct arena *arena, const struct gallery *gallery)
{
    if (!gallery->problem)
        return NULL;
    return arena_printf(arena,
                        "Charts are described in words, because they could not be drawn (%s). "
                        "Drawing them takes gnuplot 5.4 or later.",
                        gallery->problem);
}
