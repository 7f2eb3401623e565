#include "report/chart/frame.h"

#include <math.h>

#include "report/measure.h"

enum {
    LABEL_GAP_PIXELS = 16
};

bool frame_is_narrow(const struct canvas *canvas)
{
    return canvas->width < WIDE_PIXELS;
}

double frame_keep_inside(const struct canvas *canvas, double middle, const char *text)
{
    const double half = measure_pixels(text) / 2;

    return fmax(half, fmin(middle, canvas->width - half));
}

double frame_widest_label(const struct axis *axis)
{
    double widest = 0;

    for (size_t i = 0; i < axis->ticks.count; i++)
        widest = fmax(widest, measure_pixels(axis->ticks.items[i].label));
    return widest;
}

/* Every label gets the room of the widest, so that those which remain are evenly spaced. */
static void draw_ticks(struct canvas *canvas, const struct axis *axis)
{
    const double spacing =
        frame_widest_label(axis) + (frame_is_narrow(canvas) ? 1 : 2) * LABEL_GAP_PIXELS;
    const double y = canvas->frame.bottom;
    double previous_x = -INFINITY;
    double previous_end = -INFINITY;

    for (size_t i = 0; i < axis->ticks.count; i++) {
        const struct tick *tick = &axis->ticks.items[i];
        const double x = canvas_x(canvas, tick->value);
        const double middle = frame_keep_inside(canvas, x, tick->label);
        const double half = measure_pixels(tick->label) / 2;
        const bool is_in_frame = x >= canvas->frame.left && x <= canvas->frame.right;

        if (!is_in_frame || x - previous_x < spacing || middle - half < previous_end + EDGE_PIXELS)
            continue;
        canvas_rule(canvas, (struct shape){ "baseline", TONE_MUTED },
                    (struct box){ x, x, y, y + 4 });
        canvas_label(canvas, (struct shape){ "tick", TONE_MUTED, .text = tick->label }, middle,
                     y + 16, ANCHOR_MIDDLE);
        previous_x = x;
        previous_end = middle + half;
    }
}

static void draw_x_title(struct canvas *canvas, const char *title)
{
    const char *text = measure_fit(canvas->arena, title, canvas->width);
    const double middle =
        frame_keep_inside(canvas, (canvas->frame.left + canvas->frame.right) / 2, text);

    canvas_label(canvas, (struct shape){ "tick", TONE_MUTED, .text = text }, middle,
                 canvas->height - 10, ANCHOR_MIDDLE);
}

void frame_draw_x_axis(struct canvas *canvas, const struct axis *axis, const char *title)
{
    canvas->height = canvas->frame.bottom + (title ? 46 : 26);
    draw_ticks(canvas, axis);
    if (title)
        draw_x_title(canvas, title);
}
