/* The stand-alone SVG files that report.md shows. */
#include "report/format.h"
#include "report/ownership.h"

enum {
    MARGIN_PIXELS = 16,
    HEADING_PIXELS = 28,
    LEGEND_ROW_PIXELS = 22
};

/* Gives the y below the legend. */
static double add_legend(struct buf *out, struct arena *arena, const struct drawing *drawing)
{
    const double text_x = SWATCH_WIDTH + 6;
    double x = 0;
    double y = HEADING_PIXELS;

    for (size_t i = 0; i < drawing->legend.count; i++) {
        const struct legend_entry *entry = &drawing->legend.items[i];
        const char *name = measure_fit(arena, entry->name, drawing->wide.width - text_x);
        const double width = text_x + measure_pixels(name);

        if (x + width > drawing->wide.width) {
            x = 0;
            y += LEGEND_ROW_PIXELS;
        }
        buf_printf(out, "<g transform=\"translate(%.0f,%.0f)\">%s<text x=\"%.0f\"", x, y,
                   entry->swatch, text_x);
        markup(out, " y=\"10.5\" class=\"tick\">%s</text></g>\n", name);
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
    markup(&out, " aria-label=\"%s\"", gallery_alternative(drawing->chart));
    buf_printf(&out, ">\n<style>\n%s</style>\n", (const char *)chart_style);
    buf_puts(&out, "<rect width=\"100%\" height=\"100%\" rx=\"6\" class=\"paper\"/>\n");
    buf_printf(&out, "<g transform=\"translate(%d,%d)\">\n", MARGIN_PIXELS, MARGIN_PIXELS);
    markup(&out, "<text y=\"14\" class=\"heading\">%s",
           measure_fit(arena, drawing->chart->title, picture->width * 0.78));
    buf_printf(&out, "</text>\n%s", buf_finish(&legend, arena));
    buf_printf(&out, "<g transform=\"translate(0,%.0f)\">\n%s</g>\n</g>\n</svg>\n", picture_y,
               picture->shapes);
    return buf_finish(&out, arena);
}

int chart_files_plan(const struct report *report, struct file_set *set, struct error *err)
{
    const struct gallery *gallery = &report->gallery;
    struct arena *arena = report->arena;
    const char *folder = path_join(arena, set->folder, CHARTS_FOLDER);
    struct strings old = { 0 };

    for (size_t i = 0; i < gallery->drawings.count; i++)
        file_set_add(set, path_join(arena, folder, gallery->drawings.items[i].file_name),
                     stand_alone_svg(arena, &gallery->drawings.items[i]));
    if (folder_exists(folder) && folder_list(arena, folder, &old, err) < 0)
        return error_wrap(err, "cannot tidy '%s'", folder);
    for (size_t i = 0; i < old.count; i++) {
        const char *path = path_join(arena, folder, old.items[i]);

        if (!strings_contain(&gallery->file_names, old.items[i]) && text_ends_with(path, ".svg") &&
            ownership_is_ours(path))
            file_set_add(set, path, NULL);
    }
    return 0;
}
