#include "report/chart/gallery.h"

#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "report/chart/layout.h"
#include "report/chart/svg.h"

/* A picture on its way through gnuplot. */
struct job {
    struct canvas canvas;
    struct picture *picture;
};

struct jobs {
    ARRAY(struct job) all;
    struct buf script;
};

static bool has_file_name(const struct gallery *gallery, const char *name)
{
    for (size_t i = 0; i < gallery->drawings.count; i++) {
        if (text_equal(gallery->drawings.items[i].file_name, name))
            return true;
    }
    return false;
}

/* Named by its title, so that a link to it outlasts changes in the rest of the report. */
static const char *new_file_name(struct arena *arena, const struct gallery *gallery,
                                 const struct chart *chart)
{
    const char *slug = text_lower(arena, path_slug(arena, text_or(chart->title, "")));
    const struct strings words = text_split(arena, slug, '-');
    const char *stem = words.count > 0 ? strings_join(arena, &words, "-") : "chart";
    const char *name = arena_printf(arena, "%s.svg", stem);

    for (size_t number = 2; has_file_name(gallery, name); number++)
        name = arena_printf(arena, "%s-%zu.svg", stem, number);
    return name;
}

void gallery_add(struct arena *arena, struct gallery *gallery, const struct chart *chart)
{
    if (!chart || gallery_find(gallery, chart))
        return;
    const struct drawing drawing = { chart, new_file_name(arena, gallery, chart) };

    *ARRAY_PUSH(arena, &gallery->drawings) = drawing;
}

static void add_job(struct arena *arena, struct jobs *jobs, const struct chart *chart,
                    struct picture *picture, double width)
{
    struct job *job = ARRAY_PUSH(arena, &jobs->all);

    job->picture = picture;
    /* Nothing hovers on a phone. */
    job->canvas = (struct canvas){ arena, width, .has_tooltips = width == WIDE_PIXELS };
    if (chart->kind == CHART_BARS)
        layout_bars(&job->canvas, chart);
    else if (chart->kind == CHART_TIMELINE)
        layout_timeline(&job->canvas, chart);
    else
        layout_plot(&job->canvas, chart);
    canvas_finish(&job->canvas, &jobs->script);
}

/* The output is one document for each job, in order. */
static int collect_pictures(const struct jobs *jobs, const char *output, struct error *err)
{
    for (size_t i = 0; i < jobs->all.count; i++) {
        const struct job *job = &jobs->all.items[i];
        const struct canvas *canvas = &job->canvas;
        const char *end = strstr(output, "</svg>");

        if (!end)
            return error_set(err, "'gnuplot' did not draw every chart");
        const char *document = arena_strndup(canvas->arena, output, (size_t)(end - output));

        *job->picture =
            (struct picture){ canvas->width, canvas->height, svg_rewrite(canvas, document) };
        if (!job->picture->shapes)
            return error_set(err, "'gnuplot' drew an empty chart");
        output = end + strlen("</svg>");
    }
    return 0;
}

void gallery_draw(struct arena *arena, struct gallery *gallery, int64_t timeout_ms)
{
    /* Without -d, gnuplot would run the user's ~/.gnuplot first. */
    static const char *const arguments[] = { "gnuplot", "-d", NULL };
    struct jobs jobs = { 0 };
    struct error err = { 0 };

    if (gallery->drawings.count == 0)
        return;
    for (size_t i = 0; i < gallery->drawings.count; i++) {
        struct drawing *drawing = &gallery->drawings.items[i];

        add_job(arena, &jobs, drawing->chart, &drawing->wide, WIDE_PIXELS);
        add_job(arena, &jobs, drawing->chart, &drawing->narrow, NARROW_PIXELS);
    }
    struct process gnuplot = { arguments, buf_text(&jobs.script), timeout_ms };

    if (process_run(&gnuplot, &err) < 0 ||
        collect_pictures(&jobs, buf_text(&gnuplot.output), &err) < 0) {
        gallery->problem = arena_strdup(arena, err.message);
        gallery->drawings.count = 0;
    }
    process_free(&gnuplot);
    buf_free(&jobs.script);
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
