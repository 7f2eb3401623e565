#include "report/chart/canvas.h"

#include <math.h>

static const char dots_clause[] = "1:2:3 with points pt 7 lc rgb variable";
static const char boxes_clause[] =
    "1:3:1:2:3:4:5 with boxxyerror fs solid noborder lc rgb variable";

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

void canvas_label(struct canvas *canvas, struct shape shape, double x, double y, enum anchor anchor)
{
    static const char *const alignments[] = { "left", "center", "right" };

    buf_printf(&canvas->settings, "set label 'T' at %s %s front tc rgb '#%06zx'\n",
               screen_position(canvas, x, y), alignments[anchor], add_shape(canvas, shape));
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

void canvas_trace(struct canvas *canvas, struct shape shape, enum trace trace,
                  const struct chart_point *points, size_t count)
{
    static const char *const styles[] = {
        [TRACE_LINE] = "1:2 with lines",
        [TRACE_STEPS] = "1:2 with steps",
        [TRACE_BAND] = "1:2:3 with filledcurves fs solid noborder",
    };
    const size_t colour = add_shape(canvas, shape);

    use_clause(canvas, arena_printf(canvas->arena, "%s lc rgb '#%06zx'", styles[trace], colour));
    for (size_t i = 0; i < count; i++) {
        buf_printf(&canvas->data, "%.15g %.15g %.15g\n", points[i].x, fmax(points[i].y, 0),
                   trace == TRACE_BAND ? fmax(points[i].low, 0) : 0);
    }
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
    /* NaN draws nothing, but keeps the command valid for a picture of labels alone. */
    buf_printf(script, "plot NaN%s\n", buf_finish(&canvas->clauses, canvas->arena));
    if (canvas->last_clause)
        buf_printf(script, "%se\n", buf_finish(&canvas->data, canvas->arena));
}
