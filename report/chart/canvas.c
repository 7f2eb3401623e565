#include "report/chart/canvas.h"

static const char dots_clause[] = "1:2:3 with points pt 7 lc rgb variable";
static const char boxes_clause[] =
    "1:3:1:2:3:4:5 with boxxyerror fs solid noborder lc rgb variable";

const char *const mark_styles[] = {
    [MARK_LINE] = "line",           [MARK_POINTS] = "dot",  [MARK_STEPS] = "line",
    [MARK_DASHED_STEPS] = "dashed", [MARK_COLUMNS] = "bar", [MARK_BAND] = "band",
};

double canvas_x(const struct canvas *canvas, double x)
{
    const double share = (x - canvas->range.left) / (canvas->range.right - canvas->range.left);

    return canvas->frame.left + share * (canvas->frame.right - canvas->frame.left);
}

double canvas_y(const struct canvas *canvas, double y)
{
    const double share = (y - canvas->range.top) / (canvas->range.bottom - canvas->range.top);

    return canvas->frame.top + share * (canvas->frame.bottom - canvas->frame.top);
}

/* Gives the shape's colour. */
static size_t add_shape(struct canvas *canvas, struct shape shape)
{
    if (!canvas->has_tooltips)
        shape.tooltip = NULL;
    *ARRAY_PUSH(canvas->arena, &canvas->shapes) = shape;
    return canvas->shapes.count;
}

static const char *screen_position(const struct canvas *canvas, double x, double y)
{
    return arena_printf(canvas->arena, "screen %.6f,%.6f", x / canvas->width,
                        1 - y / canvas->height);
}

/* Ends an element whose name and coordinates have been written. */
static void finish_element(struct buf *out, const char *name, const struct shape *shape)
{
    markup(out, " class=\"%s %s\"", shape->style, markup_tone(shape->tone));
    if (!shape->text && !shape->tooltip) {
        buf_puts(out, "/>\n");
        return;
    }
    buf_putc(out, '>');
    markup_if(out, "<title>%s</title>", shape->tooltip);
    markup(out, "%s</%s>\n", shape->text, name);
}

void canvas_label(struct canvas *canvas, struct shape shape, double x, double y, enum anchor anchor)
{
    static const char *const anchors[] = { "", " text-anchor=\"middle\"", " text-anchor=\"end\"" };
    const double baseline = y + 4.2;

    shape.tooltip = canvas->has_tooltips ? shape.tooltip : NULL;
    buf_printf(&canvas->labels, "<text x=\"%.1f\" y=\"%.1f\"%s", x, baseline, anchors[anchor]);
    finish_element(&canvas->labels, "text", &shape);
}

void canvas_note(struct canvas *canvas, const char *text, double x, double y, enum anchor anchor)
{
    canvas_label(canvas, (struct shape){ "tick", TONE_MUTED, .text = text }, x, y, anchor);
}

void canvas_rule(struct canvas *canvas, const char *style, struct box ends)
{
    buf_printf(&canvas->settings, "set arrow from %s to %s nohead back lc rgb '#%06zx'\n",
               screen_position(canvas, ends.left, ends.top),
               screen_position(canvas, ends.right, ends.bottom),
               add_shape(canvas, (struct shape){ style, TONE_MUTED }));
}

/* Makes the rows that follow belong to this clause of the plot command. */
static void use_clause(struct canvas *canvas, const char *clause)
{
    if (clause == canvas->last_clause)
        return;
    if (canvas->last_clause)
        buf_puts(&canvas->data, "e\n");
    buf_printf(&canvas->clauses, ", '-' using %s", clause);
    canvas->last_clause = clause;
}

void canvas_trace(struct canvas *canvas, struct shape shape, const struct chart_point *points,
                  size_t count)
{
    const bool is_band = text_equal(shape.style, mark_styles[MARK_BAND]);
    const char *style = is_band ? "1:2:3 with filledcurves fs solid noborder" : "1:2 with lines";
    const size_t colour = add_shape(canvas, shape);

    use_clause(canvas, arena_printf(canvas->arena, "%s lc rgb '#%06zx'", style, colour));
    for (size_t i = 0; i < count; i++)
        buf_printf(&canvas->data, "%.15g %.15g %.15g\n", points[i].x, fmax(points[i].y, 0),
                   is_band ? fmax(points[i].low, 0) : 0);
}

void canvas_dot(struct canvas *canvas, struct shape shape, double x, double y)
{
    use_clause(canvas, dots_clause);
    buf_printf(&canvas->data, "%.15g %.15g %zu\n", x, fmax(y, 0), add_shape(canvas, shape));
}

void canvas_box(struct canvas *canvas, struct shape shape, struct box box)
{
    use_clause(canvas, boxes_clause);
    buf_printf(&canvas->data, "%.15g %.15g %.15g %.15g %zu\n", box.left, box.right, box.bottom,
               box.top, add_shape(canvas, shape));
}

void canvas_finish(struct canvas *canvas, struct buf *script)
{
    const struct box *frame = &canvas->frame;
    const struct box *range = &canvas->range;

    buf_printf(script, "reset\nset terminal svg size %.0f,%.0f dynamic font 'sans-serif,13'\n",
               canvas->width, canvas->height);
    buf_puts(script, "unset key\nunset border\nunset tics\n");
    buf_printf(script, "set lmargin at screen %.6f\n", frame->left / canvas->width);
    buf_printf(script, "set rmargin at screen %.6f\n", frame->right / canvas->width);
    buf_printf(script, "set tmargin at screen %.6f\n", 1 - frame->top / canvas->height);
    buf_printf(script, "set bmargin at screen %.6f\n", 1 - frame->bottom / canvas->height);
    buf_printf(script, "set xrange [%.15e:%.15e]\n", range->left, range->right);
    buf_printf(script, "set yrange [%.15e:%.15e]\n", range->bottom, range->top);
    buf_puts(script, buf_finish(&canvas->settings, canvas->arena));
    canvas->lettering = buf_finish(&canvas->labels, canvas->arena);
    /* NaN draws nothing, but keeps the command valid for a picture of labels alone. */
    buf_printf(script, "plot NaN%s\n", buf_finish(&canvas->clauses, canvas->arena));
    if (canvas->last_clause)
        buf_printf(script, "%se\n", buf_finish(&canvas->data, canvas->arena));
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
                                      const char *start, const char *attribute)
{
    const char *rest = text_starts_with(tag, start) ? find_attribute(tag, attribute) : "";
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

/* Copies the attribute as far as it consists of coordinates, with single spaces. */
static void add_outline(struct buf *out, const struct shape *shape, const char *tag,
                        const char *name, const char *attribute)
{
    const char *value = text_skip_space(find_attribute(tag, attribute));
    const size_t length = strspn(value, "0123456789.,-MLZ \t\r\n");

    buf_printf(out, "<%s %s=\"", name, attribute);
    for (size_t i = 0; i < length; i++) {
        if (!is_space(value[i]))
            buf_putc(out, value[i]);
        else if (i + 1 < length && !is_space(value[i + 1]))
            buf_putc(out, ' ');
    }
    buf_putc(out, '"');
    finish_element(out, name, shape);
}

/* Bad points are diamonds, so that they stand out without colour too. */
static void add_dot(struct buf *out, const struct shape *shape, double x, double y)
{
    const double reach = shape->radius * 1.4;

    if (shape->tone == TONE_BAD)
        buf_printf(out, "<path d=\"M%.1f,%.1f l%g,%g %g,%g %g,%gz\"", x - reach, y, reach, -reach,
                   reach, reach, -reach, reach);
    else
        buf_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%g\"", x, y, shape->radius);
    finish_element(out, shape->tone == TONE_BAD ? "path" : "circle", shape);
}

static void rewrite_tag(struct buf *out, const struct canvas *canvas, const char *tag)
{
    const struct shape *dot = find_shape(canvas, tag, "<use ", "color");
    const struct shape *line = find_shape(canvas, tag, "<path ", "stroke");
    const struct shape *area = find_shape(canvas, tag, "<polygon ", "fill");
    const char *place = find_attribute(tag, "transform");

    if (dot && text_starts_with(place, "translate(")) {
        char *end = NULL;
        const double x = strtod(place + strlen("translate("), &end);

        add_dot(out, dot, x, *end ? strtod(end + 1, NULL) : 0);
    } else if (line) {
        add_outline(out, line, tag, "path", "d");
    } else if (area) {
        add_outline(out, area, tag, "polygon", "points");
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
    if (out.length == 0 && canvas->shapes.count > 0)
        return NULL;
    buf_puts(&out, text_or(canvas->lettering, ""));
    return buf_finish(&out, canvas->arena);
}

const char *svg_swatch(struct arena *arena, enum mark mark, enum tone tone)
{
    const struct shape shape = { mark_styles[mark], tone, .radius = 4 };
    const bool is_area = mark == MARK_COLUMNS || mark == MARK_BAND;
    struct buf out = { 0 };

    if (mark == MARK_POINTS) {
        add_dot(&out, &shape, 11, 6);
    } else {
        buf_printf(&out, "<path d=\"%s\"", is_area ? "M5,0 h12 v12 h-12z" : "M1,6 h16");
        finish_element(&out, "path", &shape);
    }
    return buf_finish(&out, arena);
}
