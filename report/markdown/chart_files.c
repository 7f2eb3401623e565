#include "report/markdown/chart_files.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "report/chart/svg.h"
#include "report/markup.h"
#include "report/measure.h"
#include "report/ownership.h"

enum {
    MARGIN_PIXELS = 16,
    HEADING_PIXELS = 28,
    LEGEND_ROW_PIXELS = 22
};

/* Gives the y below the legend. */
static double add_legend(struct buf *out, struct arena *arena, const struct drawing *drawing)
{
    const struct chart *chart = drawing->chart;
    const double text_x = SWATCH_WIDTH + 6;
    double x = 0;
    double y = HEADING_PIXELS;

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        if (!svg_is_in_legend(series))
            continue;
        const char *name = measure_fit(arena, series->name, drawing->wide.width - text_x);
        const double width = text_x + measure_pixels(name);

        if (x + width > drawing->wide.width) {
            x = 0;
            y += LEGEND_ROW_PIXELS;
        }
        buf_printf(out, "<g transform=\"translate(%.0f,%.0f)\">", x, y);
        svg_add_swatch(out, chart, series);
        buf_printf(out, "<text x=\"%.0f\" y=\"10.5\" class=\"tick\">", text_x);
        markup_text(out, name);
        buf_puts(out, "</text></g>\n");
        x += width + 12;
    }
    return x > 0 ? y + LEGEND_ROW_PIXELS : y;
}

/* It has its own background, since a site's theme need not be the one the browser prefers. */
static const char *stand_alone_svg(struct arena *arena, const struct drawing *drawing)
{
    const struct picture *picture = &drawing->wide;
    struct buf legend = { 0 };
    struct buf out = { 0 };
    const double picture_y = add_legend(&legend, arena, drawing);
    const double width = picture->width + 2 * MARGIN_PIXELS;
    const double height = picture_y + picture->height + 2 * MARGIN_PIXELS;

    buf_puts(&out, CHART_MARK "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\"");
    buf_printf(&out, " width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\"", width, height,
               width, height);
    markup_attribute(&out, "aria-label", gallery_alternative(drawing->chart));
    buf_printf(&out, ">\n<style>\n%s</style>\n", svg_style_sheet());
    buf_puts(&out, "<rect width=\"100%\" height=\"100%\" rx=\"6\" class=\"paper\"/>\n");
    buf_printf(&out, "<g transform=\"translate(%d,%d)\">\n", MARGIN_PIXELS, MARGIN_PIXELS);
    buf_puts(&out, "<text y=\"14\" class=\"heading\">");
    markup_text(&out, measure_fit(arena, drawing->chart->title, picture->width * 0.78));
    buf_printf(&out, "</text>\n%s", buf_finish(&legend, arena));
    buf_printf(&out, "<g transform=\"translate(0,%.0f)\">\n%s</g>\n</g>\n</svg>\n", picture_y,
               picture->shapes);
    return buf_finish(&out, arena);
}

static int plan_removals(struct file_set *set, const char *folder, const struct strings *current,
                         struct error *err)
{
    struct strings names = { 0 };

    if (!folder_exists(folder))
        return 0;
    if (folder_list(set->arena, folder, &names, err) < 0)
        return error_wrap(err, "cannot tidy '%s'", folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(set->arena, folder, names.items[i]);

        if (!strings_contain(current, names.items[i]) && text_ends_with(path, ".svg") &&
            ownership_is_ours(path))
            file_set_add(set, path, NULL);
    }
    return 0;
}

int chart_files_plan(const struct report *report, struct file_set *set, struct error *err)
{
    struct arena *arena = report->arena;
    const char *charts = path_join(arena, set->folder, CHARTS_FOLDER);
    struct strings current = { 0 };

    for (size_t i = 0; i < report->gallery.drawings.count; i++) {
        const struct drawing *drawing = &report->gallery.drawings.items[i];

        file_set_add(set, path_join(arena, charts, drawing->file_name),
                     stand_alone_svg(arena, drawing));
        strings_add(arena, &current, drawing->file_name);
    }
    return plan_removals(set, charts, &current, err);
}
