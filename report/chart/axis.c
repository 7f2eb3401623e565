/* Ticks at round values, whose labels say exactly where they stand. */
#include "base/timestamp.h"
#include "report/chart/canvas.h"

enum {
    LABEL_GAP_PIXELS = 16
};

/* 1, 2, 5, 10, 20, ... */
static double decimal_step(size_t rank)
{
    static const double digits[] = { 1, 2, 5 };
    const size_t exponent = rank / COUNT_OF(digits);

    return digits[rank % COUNT_OF(digits)] * pow(10, (double)exponent);
}

/* The steps that suit a unit, from the finest up. */
static double step_of_rank(enum unit unit, size_t rank)
{
    static const double seconds[] = { 1,   2,   5,    10,   15,   30,    60,    120,  300,
                                      600, 900, 1800, 3600, 7200, 10800, 21600, 43200 };
    static const double shares[] = { 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5 };

    if (unit == UNIT_DURATION_MS)
        return rank < COUNT_OF(seconds) ? SECOND_MS * seconds[rank]
                                        : DAY_MS * decimal_step(rank - COUNT_OF(seconds));
    if (unit == UNIT_SHARE)
        return rank < COUNT_OF(shares) ? shares[rank] : decimal_step(rank - COUNT_OF(shares));
    return decimal_step(rank) / (unit == UNIT_DOLLARS ? 100 : 1);
}

/* Large values are phrased coarsely: a tick at 150 s would read "3 min". */
static bool reads_exactly(enum unit unit, double value)
{
    if (unit == UNIT_DURATION_MS && value >= 3 * DAY_MS)
        return fmod(value, DAY_MS) == 0;
    if (unit == UNIT_DURATION_MS && value >= 100 * SECOND_MS)
        return fmod(value, MINUTE_MS) == 0;
    if (unit == UNIT_DOLLARS && value >= 100)
        return fmod(value, 1) == 0;
    if (unit == UNIT_TOKENS && value >= 1000) {
        const double suffix = pow(1000, floor(log10(value) / 3));

        return fmod(value, value < 10 * suffix ? suffix / 10 : suffix) == 0;
    }
    return true;
}

/* As unit_format, but in the step's own terms: not "$5.00", and no "60 s" before "2 min". */
static const char *tick_label(struct arena *arena, enum unit unit, double value, double step)
{
    if (unit == UNIT_DOLLARS && step >= 1)
        return arena_printf(arena, "$%s", phrase_number(arena, (int64_t)llround(value)));
    if (unit == UNIT_DURATION_MS && value == 0)
        return "0";
    if (unit == UNIT_DURATION_MS && step >= DAY_MS)
        return phrase_count(arena, (int64_t)llround(value / DAY_MS), "day");
    if (unit == UNIT_DURATION_MS && step >= MINUTE_MS && value == MINUTE_MS)
        return "1 min";
    return unit_format(arena, unit, value);
}

struct axis axis_make(struct arena *arena, enum unit unit, double low, double high,
                      size_t most_steps)
{
    const double slack = 1e-9; /* 0.6 / 0.2 is not quite 3 */

    for (size_t rank = 0;; rank++) {
        const double step = step_of_rank(unit, rank);
        const int64_t first = (int64_t)floor(low / step + slack);
        const int64_t last = larger((int64_t)ceil(high / step - slack), first + 1);
        bool is_fit = last - first <= (int64_t)most_steps;
        struct axis axis = { 0 };

        for (int64_t i = first; is_fit && i <= last; i++) {
            axis.end = (double)i * step;
            is_fit = reads_exactly(unit, axis.end);
            *ARRAY_PUSH(arena, &axis.ticks) =
                (struct tick){ axis.end, tick_label(arena, unit, axis.end, step) };
        }
        if (is_fit)
            return axis;
    }
}

double keep_inside(const struct canvas *canvas, double middle, const char *text)
{
    const double half = measure_pixels(text) / 2;

    return fmax(half, fmin(middle, canvas->width - half));
}

double axis_widest_label(const struct axis *axis)
{
    double widest = 0;

    for (size_t i = 0; i < axis->ticks.count; i++)
        widest = fmax(widest, measure_pixels(axis->ticks.items[i].label));
    return widest;
}

/* Every label gets the room of the widest, so that those which remain are evenly spaced. */
static void draw_ticks(struct canvas *canvas, const struct axis *axis)
{
    const double spacing = axis_widest_label(axis) + (is_narrow(canvas) ? 1 : 2) * LABEL_GAP_PIXELS;
    const double y = canvas->frame.bottom;
    double previous_x = -INFINITY;
    double previous_end = -INFINITY;

    for (size_t i = 0; i < axis->ticks.count; i++) {
        const struct tick *tick = &axis->ticks.items[i];
        const double x = canvas_x(canvas, tick->value);
        const double middle = keep_inside(canvas, x, tick->label);
        const double half = measure_pixels(tick->label) / 2;
        const bool is_in_frame = x >= canvas->frame.left && x <= canvas->frame.right;

        if (!is_in_frame || x - previous_x < spacing || middle - half < previous_end + EDGE_PIXELS)
            continue;
        canvas_rule(canvas, "baseline", (struct box){ x, x, y, y + 4 });
        canvas_note(canvas, tick->label, middle, y + 16, ANCHOR_MIDDLE);
        previous_x = x;
        previous_end = middle + half;
    }
}

void axis_draw(struct canvas *canvas, const struct axis *axis, const char *title)
{
    const char *text = measure_fit(canvas->arena, title, canvas->width);
    const double middle = (canvas->frame.left + canvas->frame.right) / 2;

    canvas->height = canvas->frame.bottom + (title ? 46 : 26);
    draw_ticks(canvas, axis);
    if (title)
        canvas_note(canvas, text, keep_inside(canvas, middle, text), canvas->height - 10,
                    ANCHOR_MIDDLE);
}
