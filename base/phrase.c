#include "base/phrase.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"

const char *phrase_number(struct arena *arena, int64_t value)
{
    if (!is_known(value))
        return NOT_RECORDED;
    const char *digits = arena_printf(arena, "%" PRId64, value);
    struct buf grouped = { 0 };

    for (size_t left = strlen(digits); left > 0; left--) {
        const char digit = *digits++;

        buf_putc(&grouped, digit);
        if (left > 1 && left % 3 == 1 && digit != '-')
            buf_putc(&grouped, ',');
    }
    return buf_finish(&grouped, arena);
}

const char *phrase_count(struct arena *arena, int64_t count, const char *noun)
{
    const char *number = phrase_number(arena, count);

    if (count == 1)
        return arena_printf(arena, "%s %s", number, noun);
    if (text_ends_with(noun, "ry"))
        return arena_printf(arena, "%s %.*sies", number, (int)strlen(noun) - 1, noun);
    return arena_printf(arena, "%s %s%s", number, noun, text_ends_with(noun, "s") ? "es" : "s");
}

const char *phrase_times(struct arena *arena, int64_t count)
{
    if (count == 1)
        return "once";
    return count == 2 ? "twice" : phrase_count(arena, count, "time");
}

const char *phrase_of(struct arena *arena, int64_t part, int64_t whole)
{
    if (!is_known(part) || !is_known(whole))
        return NOT_RECORDED;
    return arena_printf(arena, "%s of %s", phrase_number(arena, part), phrase_number(arena, whole));
}

const char *phrase_percent(struct arena *arena, double share)
{
    if (!isfinite(share))
        return NOT_RECORDED;
    if (share > 0 && share < 0.005)
        return "<1%";
    if (share >= 0.995 && share < 1)
        return ">99%";
    return arena_printf(arena, "%.0f%%", round(100 * share));
}

const char *phrase_rate(struct arena *arena, int64_t part, int64_t whole)
{
    if (!is_known(part) || whole <= 0)
        return NOT_RECORDED;
    return arena_printf(arena, "%s (%s)", phrase_of(arena, part, whole),
                        phrase_percent(arena, (double)part / (double)whole));
}

const char *phrase_duration(struct arena *arena, int64_t duration_ms)
{
    if (!is_known(duration_ms))
        return NOT_RECORDED;
    const int64_t seconds = (duration_ms + SECOND_MS / 2) / SECOND_MS;
    const int64_t minutes = (duration_ms + MINUTE_MS / 2) / MINUTE_MS;

    if (seconds < 100)
        return arena_printf(arena, "%" PRId64 " s", seconds);
    if (minutes < 60)
        return arena_printf(arena, "%" PRId64 " min", minutes);
    if (duration_ms >= 3 * DAY_MS)
        return phrase_count(arena, (duration_ms + DAY_MS / 2) / DAY_MS, "day");
    if (minutes % 60 == 0)
        return arena_printf(arena, "%" PRId64 " h", minutes / 60);
    return arena_printf(arena, "%" PRId64 " h %" PRId64 " min", minutes / 60, minutes % 60);
}

const char *phrase_magnitude(struct arena *arena, int64_t value)
{
    static const char suffixes[] = "kMBT";

    if (value < 1000)
        return phrase_number(arena, value);
    double scaled = (double)value / 1000;
    size_t step = 0;

    for (; scaled >= 999.5 && suffixes[step + 1]; step++)
        scaled /= 1000;
    const bool needs_decimal = scaled < 9.95 && fabs(scaled - round(scaled)) >= 0.05;

    return arena_printf(arena, "%.*f%c", needs_decimal ? 1 : 0, scaled, suffixes[step]);
}

const char *phrase_dollars(struct arena *arena, double dollars)
{
    if (!isfinite(dollars))
        return NOT_RECORDED;
    if (dollars > 0 && dollars < 0.005)
        return "<$0.01";
    if (dollars < 100)
        return arena_printf(arena, "$%.2f", dollars);
    return arena_printf(arena, "$%s", phrase_number(arena, (int64_t)llround(dollars)));
}

const char *phrase_dollars_and_cents(struct arena *arena, double dollars)
{
    /* Past the upper bound a double no longer holds the cents. */
    if (!isfinite(dollars) || dollars < 100 || dollars > 1e13)
        return phrase_dollars(arena, dollars);
    const int64_t cents = (int64_t)llround(100 * dollars);

    return arena_printf(arena, "$%s.%02" PRId64, phrase_number(arena, cents / 100), cents % 100);
}

const char *phrase_p_value(struct arena *arena, double p)
{
    return p < 0.001 ? "p < 0.001" : arena_printf(arena, "p = %.3f", p);
}

const char *phrase_hash(struct arena *arena, const char *hash)
{
    return arena_printf(arena, "%.7s", hash);
}

const char *phrase_list(struct arena *arena, const struct strings *items, size_t max_named)
{
    const size_t named = items->count < max_named ? items->count : max_named;
    struct buf list = { 0 };

    for (size_t i = 0; i < named; i++) {
        if (i > 0)
            buf_puts(&list, i + 1 == items->count ? " and " : ", ");
        buf_puts(&list, items->items[i]);
    }
    if (named < items->count)
        buf_printf(&list, " and %zu more", items->count - named);
    return buf_finish(&list, arena);
}

const char *phrase_capitalised(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);

    if (*copy >= 'a' && *copy <= 'z')
        *copy = (char)(*copy - 'a' + 'A');
    return copy;
}

void prose_add(struct prose *prose, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    strings_add(prose->arena, &prose->parts, arena_vprintf(prose->arena, format, args));
    va_end(args);
}

void prose_count(struct prose *prose, int64_t count, const char *noun, int64_t least)
{
    if (count >= least)
        strings_add(prose->arena, &prose->parts, phrase_count(prose->arena, count, noun));
}

void prose_tally(struct prose *prose, int64_t count, const char *noun, const char *after)
{
    if (count > 0)
        prose_add(prose, "%s%s", phrase_count(prose->arena, count, noun), after);
}

const char *prose_sentences(const struct prose *prose)
{
    return prose->parts.count > 0 ? strings_join(prose->arena, &prose->parts, " ") : NULL;
}

const char *prose_list(const struct prose *prose)
{
    return prose->parts.count > 0 ? phrase_list(prose->arena, &prose->parts, SIZE_MAX) : NULL;
}
