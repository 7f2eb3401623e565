#include "report/chart/svg.h"

#include "base/text.h"
#include "report/markup.h"

static const unsigned char style_sheet[] = {
#include "report/chart/chart.css.inc"
    0
};

const char *svg_style_sheet(void)
{
    return (const char *)style_sheet;
}

/* The attribute's value and all after it, or "". gnuplot spaces and quotes them in several ways. */
static const char *find_attribute(const char *tag, const char *name)
{
    for (const char *at = strstr(tag, name); at; at = strstr(at + 1, name)) {
        const char *after = text_skip_space(at + strlen(name));

        if (at > tag && is_space(at[-1]) && *after == '=') {
            const char *quote = text_skip_space(after + 1);

            return *quote ? quote + 1 : quote;
        }
    }
    return "";
}

/* The shape that the tag's colour, such as "rgb(  0,   1,  17)", stands for; else NULL. */
static const struct shape *find_shape(const struct canvas *canvas, const char *tag,
                                      const char *attribute)
{
    const char *rest = find_attribute(tag, attribute);
    size_t colour = 0;

    if (!text_starts_with(rest, "rgb("))
        return NULL;
    rest += strlen("rgb");
    for (int channel = 0; channel < 3 && *rest; channel++) {
        char *end = NULL;

        colour = colour * 256 + strtoul(rest + 1, &end, 10);
        rest = end;
    }
    return colour >= 1 && colour <= canvas->shapes.count ? &canvas->shapes.items[colour - 1] : NULL;
}

struct position {
    double x;
    double y;
};

static struct position find_position(const char *tag)
{
    const char *transform = find_attribute(tag, "transform");
    struct position position = { 0 };
    char *end = NULL;

    if (text_starts_with(transform, "translate(")) {
        position.x = strtod(transform + strlen("translate("), &end);
        position.y = *end ? strtod(end + 1, NULL) : 0;
    }
    return position;
}

/* Copies an attribute as far as it consists of coordinates, with single spaces. */
static void copy_coordinates(struct buf *out, const char *tag, const char *attribute)
{
    const char *value = text_skip_space(find_attribute(tag, attribute));
    const size_t length = strspn(value, "0123456789.,-MLZ \t\r\n");

    buf_printf(out, " %s=\"", attribute);
    for (size_t i = 0; i < length; i++) {
        if (!is_space(value[i]))
            buf_putc(out, value[i]);
        else if (i + 1 < length && !is_space(value[i + 1]))
            buf_putc(out, ' ');
    }
    buf_putc(out, '"');
}

/* Ends an element whose name and coordinates have been written. */
static void finish_element(struct buf *out, const char *name, const struct shape *shape)
{
    buf_printf(out, " class=\"%s %s\"", shape->style, markup_tone(shape->tone));
    if (!shape->text && !shape->tooltip) {
        buf_puts(out, "/>\n");
        return;
    }
    buf_putc(out, '>');
    if (shape->tooltip) {
        buf_puts(out, "<title>");
        markup_text(out, shape->tooltip);
        buf_puts(out, "</title>");
    }
    markup_text(out, shape->text);
    markup_close(out, name);
}

/* Bad points are diamonds, so that they stand out without colour too. */
static void add_dot(struct buf *out, const struct shape *shape, struct position at)
{
    const double reach = shape->radius * 1.4;

    if (shape->tone == TONE_BAD) {
        buf_printf(out, "<path d=\"M%.1f,%.1f l%g,%g %g,%g %g,%gz\"", at.x - reach, at.y, reach,
                   -reach, reach, reach, -reach, reach);
        finish_element(out, "path", shape);
    } else {
        buf_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%g\"", at.x, at.y, shape->radius);
        finish_element(out, "circle", shape);
    }
}

static void rewrite_dot(struct buf *out, const char *tag, const struct shape *shape)
{
    add_dot(out, shape, find_position(tag));
}

static void rewrite_path(struct buf *out, const char *tag, const struct shape *shape)
{
    buf_puts(out, "<path");
    copy_coordinates(out, tag, "d");
    finish_element(out, "path", shape);
}

static void rewrite_polygon(struct buf *out, const char *tag, const struct shape *shape)
{
    buf_puts(out, "<polygon");
    copy_coordinates(out, tag, "points");
    finish_element(out, "polygon", shape);
}

/* gnuplot puts a label's place and colour on a group around it. */
static void rewrite_label(struct buf *out, const char *tag, const struct shape *shape)
{
    const struct position at = find_position(tag);
    const char *anchor = find_attribute(tag, "text-anchor");

    if (!shape->text)
        return;
    buf_printf(out, "<text x=\"%.1f\" y=\"%.1f\"", at.x, at.y);
    if (text_starts_with(anchor, "middle"))
        markup_attribute(out, "text-anchor", "middle");
    if (text_starts_with(anchor, "end"))
        markup_attribute(out, "text-anchor", "end");
    finish_element(out, "text", shape);
}

static const struct {
    const char *start;
    const char *colour_attribute;
    void (*rewrite)(struct buf *out, const char *tag, const struct shape *shape);
} elements[] = {
    { "<use ", "color", rewrite_dot },
    { "<path ", "stroke", rewrite_path },
    { "<polygon ", "fill", rewrite_polygon },
    { "<g ", "fill", rewrite_label },
};

static void rewrite_tag(struct buf *out, const struct canvas *canvas, const char *tag)
{
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        if (!text_starts_with(tag, elements[i].start))
            continue;
        const struct shape *shape = find_shape(canvas, tag, elements[i].colour_attribute);

        if (shape)
            elements[i].rewrite(out, tag, shape);
    }
}

const char *svg_rewrite(const struct canvas *canvas, const char *document)
{
    struct buf out = { 0 };
    struct buf tag = { 0 };

    for (const char *at = strchr(document, '<'); at; at = strchr(at + 1, '<')) {
        buf_add(&tag, at, strcspn(at, ">"));
        rewrite_tag(&out, canvas, buf_text(&tag));
        buf_truncate(&tag, 0);
    }
    buf_free(&tag);
    const char *shapes = buf_finish(&out, canvas->arena);

    return *shapes ? shapes : NULL;
}

void svg_add_swatch(struct buf *out, const struct chart *chart, const struct chart_series *series)
{
    const enum mark mark = chart->kind == CHART_BARS ? MARK_COLUMNS : series->mark;

    if (mark == MARK_POINTS) {
        add_dot(out, &(struct shape){ "dot", series->tone, .radius = 4 },
                (struct position){ 11, 6 });
    } else if (mark == MARK_COLUMNS || mark == MARK_BAND) {
        buf_puts(out, "<path d=\"M5,0 h12 v12 h-12z\"");
        finish_element(out, "path",
                       &(struct shape){ mark == MARK_BAND ? "band" : "bar", series->tone });
    } else {
        buf_puts(out, "<path d=\"M1,6 h16\"");
        finish_element(
            out, "path",
            &(struct shape){ mark == MARK_DASHED_STEPS ? "dashed" : "line", series->tone });
    }
}

bool svg_is_in_legend(const struct chart_series *series)
{
    return series->name && series->points.count > 0;
}
