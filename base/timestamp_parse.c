/* Reading a time in the spellings of people and programs. debrief never leaves the C locale. */

/* NOLINTBEGIN: the name is the C library's own, and makes it declare timegm. */
#define _DEFAULT_SOURCE
/* NOLINTEND */

#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "base/timestamp.h"

#define DIGITS "0123456789"

enum {
    LONGEST_TIME = 128,
    MONTHS = 12,
    MOST_HOURS_AHEAD = 14
};

struct format {
    const char *pattern;
    size_t digits;       /* where no mark parts the fields, since strptime takes "5" for "05" */
    bool may_be_swapped; /* its day and month */
};

/* Dots are written only with the day first. The last one is git's, whose year follows the clock. */
static const struct format dates[] = {
    { "%Y-%m-%d" },       { "%Y/%m/%d" },
    { "%Y.%m.%d" },       { "%Y%m%d", 8 },
    { "%Y%m%d%H%M", 12 }, { "%Y%m%d%H%M%S", 14 },
    { "%d.%m.%Y" },       { "%d/%m/%Y", 0, true },
    { "%m/%d/%Y" },       { "%d-%m-%Y", 0, true },
    { "%m-%d-%Y" },       { "%d %b %Y" },
    { "%d %b, %Y" },      { "%d. %b %Y" },
    { "%d-%b-%Y" },       { "%d/%b/%Y" },
    { "%dst %b %Y" },     { "%dnd %b %Y" },
    { "%drd %b %Y" },     { "%dth %b %Y" },
    { "%b %d, %Y" },      { "%b %d %Y" },
    { "%b. %d, %Y" },     { "%b-%d-%Y" },
    { "%b %dst, %Y" },    { "%b %dnd, %Y" },
    { "%b %drd, %Y" },    { "%b %dth, %Y" },
    { "%b %d" },          { 0 },
};
static const struct format weekdays[] = { { "%a," }, { "%a" }, { 0 } };
static const struct format years[] = { { "%Y", 4 }, { 0 } };
static const struct format clocks[] = {
    { "%H:%M:%S" }, { "%H:%M" }, { "%H%M%S", 6 }, { "%H%M", 4 }, { 0 },
};
static const struct format offsets[] = { { "%H:%M" }, { "%H%M", 4 }, { "%H" }, { 0 } };

/* BST, CST and IST are missing, since each is the name of several zones. */
static const struct {
    const char *name;
    int hours;
} zones[] = { { "Z", 0 },    { "UTC", 0 },  { "UT", 0 },    { "GMT", 0 },  { "EST", -5 },
              { "EDT", -4 }, { "CDT", -5 }, { "MST", -7 },  { "MDT", -6 }, { "PST", -8 },
              { "PDT", -7 }, { "CET", 1 },  { "CEST", 2 },  { "EET", 2 },  { "EEST", 3 },
              { "JST", 9 },  { "KST", 9 },  { "AEST", 10 }, { "AEDT", 11 } };

/* What has been read of a time. */
struct written {
    struct tm parts;
    int milliseconds;
    int64_t offset_ms;   /* how far its zone is ahead of UTC; UNKNOWN if it names none */
    int64_t midnight_ms; /* of its date, in UTC */
    bool is_ambiguous;
};

/* Moves past the first format that fits, and past the space after it. NULL if none does. */
static const struct format *take(const char **text, const struct format *format, struct tm *parts)
{
    for (; format->pattern; format++) {
        struct tm read = *parts;
        const char *end = strptime(*text, format->pattern, &read);

        if (!end || is_digit(*end) || read.tm_year < 0 ||
            (format->digits > 0 && strspn(*text, DIGITS) != format->digits))
            continue;
        *parts = read;
        *text = text_skip_space(end);
        return format;
    }
    return NULL;
}

static bool take_word(const char **text, const char *word)
{
    const size_t length = strlen(word);

    if (strncasecmp(*text, word, length) != 0 || is_letter((*text)[length]))
        return false;
    *text = text_skip_space(*text + length);
    return true;
}

static void take_clock(const char **text, struct written *time)
{
    int *hour = &time->parts.tm_hour;

    *text = text_skip_space(*text + (**text && strchr("Tt_,", **text)));
    if (!is_digit(**text))
        take_word(text, "at");
    if (!take(text, clocks, &time->parts))
        return;
    /* strptime knows no fraction of a second. */
    if (**text == '.' || **text == ',') {
        ++*text;
        for (int weight = 100; is_digit(**text); weight /= 10)
            time->milliseconds += weight * (*(*text)++ - '0');
        *text = text_skip_space(*text);
    }
    if (*hour <= 12 && take_word(text, "am"))
        *hour %= 12;
    else if (*hour <= 12 && take_word(text, "pm"))
        *hour = *hour % 12 + 12;
}

/* %z differs among C libraries, and some shift the other fields by it. */
static bool take_zone(const char **text, struct written *time)
{
    struct tm ahead = { 0 };

    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        if (take_word(text, zones[i].name)) {
            time->offset_ms = zones[i].hours * HOUR_MS;
            break;
        }
    }
    if (known_or(time->offset_ms, 0) != 0 || (**text != '+' && **text != '-'))
        return true;
    const int sign = *(*text)++ == '-' ? -1 : 1;

    if (!is_digit(**text) || !take(text, offsets, &ahead) || ahead.tm_hour > MOST_HOURS_AHEAD)
        return false;
    time->offset_ms = sign * (ahead.tm_hour * HOUR_MS + ahead.tm_min * MINUTE_MS);
    /* Go, Java and JavaScript go on to name the zone. */
    if (**text == '(' || **text == '[')
        *text += strlen(*text);
    while (is_letter(**text))
        ++*text;
    *text = text_skip_space(*text);
    return true;
}

static bool read_fields(const char *text, struct written *time)
{
    struct tm *parts = &time->parts;

    if (is_letter(*text))
        take(&text, weekdays, parts);
    const struct format *date = take(&text, dates, parts);

    if (!date)
        return false;
    time->is_ambiguous =
        date->may_be_swapped && parts->tm_mday <= MONTHS && parts->tm_mday != parts->tm_mon + 1;
    take_clock(&text, time);
    if (time->is_ambiguous || !take_zone(&text, time))
        return false;
    if (!strchr(date->pattern, 'Y') && !(take(&text, years, parts) && take_zone(&text, time)))
        return false;
    return !*text;
}

static bool read_time(const char *text, struct written *time)
{
    char plain[LONGEST_TIME] = "";

    /* Browsers put a non-breaking space before "PM". */
    text = text_skip_blank(text);
    for (size_t length = 0; *text && length < sizeof plain - 1; length++) {
        const char *word = (unsigned char)*text < 0x80 ? text : text_skip_blank(text);

        plain[length] = (char)(word > text ? ' ' : *text);
        text = word > text ? word : text + 1;
    }
    *time = (struct written){ .offset_ms = UNKNOWN };
    if (*text || !read_fields(plain, time))
        return false;
    const struct tm *parts = &time->parts;
    struct tm date = { .tm_year = parts->tm_year,
                       .tm_mon = parts->tm_mon,
                       .tm_mday = parts->tm_mday };

    time->midnight_ms = (int64_t)timegm(&date) * SECOND_MS;
    /* timegm moves February 30 into March. */
    return date.tm_mday == parts->tm_mday;
}

static int two_digits(const char *at)
{
    return (at[0] - '0') * 10 + (at[1] - '0');
}

/* Each line of a transcript has a time in this one form, and strptime is ten times slower. */
static int64_t read_javascript_time(const char *text)
{
    if (!text_has_shape(text, "0000-00-00T00:00:00.000") || strcmp(text + 23, "Z") != 0)
        return UNKNOWN;
    const struct tm written = {
        .tm_year = two_digits(text) * 100 + two_digits(text + 2) - TM_YEAR_ZERO,
        .tm_mon = two_digits(text + 5) - 1,
        .tm_mday = two_digits(text + 8),
        .tm_hour = two_digits(text + 11),
        .tm_min = two_digits(text + 14),
        .tm_sec = two_digits(text + 17),
    };
    struct tm meant = written;
    const int64_t seconds = timegm(&meant);

    if (written.tm_year < 0 || memcmp(&meant, &written, offsetof(struct tm, tm_wday)) != 0)
        return UNKNOWN;
    return seconds * SECOND_MS + two_digits(text + 20) * INT64_C(10) + (text[22] - '0');
}

int64_t timestamp_parse(const char *text, enum zone zone)
{
    const int64_t usual_ms = text ? read_javascript_time(text) : UNKNOWN;
    struct written time;
    struct tm *parts = &time.parts;

    if (!text || is_known(usual_ms))
        return usual_ms;
    if (!read_time(text, &time))
        return timestamp_from_epoch(text_to_real(text));
    if (!is_known(time.offset_ms) && zone == ZONE_LOCAL) {
        parts->tm_isdst = -1;
        return (int64_t)mktime(parts) * SECOND_MS + time.milliseconds;
    }
    return time.midnight_ms + parts->tm_hour * HOUR_MS + parts->tm_min * MINUTE_MS +
           parts->tm_sec * SECOND_MS + time.milliseconds - known_or(time.offset_ms, 0);
}

bool timestamp_is_ambiguous(const char *text)
{
    struct written time;

    return text && !read_time(text, &time) && time.is_ambiguous;
}

const char *timestamp_problem(struct arena *arena, const char *text)
{
    if (is_known(timestamp_parse(text, ZONE_UTC)))
        return "lies outside the years 1900 to 9999";
    if (!timestamp_is_ambiguous(text))
        return "is not an ISO 8601 time";
    const char *date = text_skip_blank(text);

    return arena_printf(arena,
                        "is ambiguous: %.*s may have the day or the month first; write YYYY-MM-DD",
                        (int)strspn(date, DIGITS "-/."), date);
}

int64_t timestamp_from_epoch(double number)
{
    static const double units_ms[] = { 1e3, 1, 1e-3, 1e-6 };

    /* From 2001 to 2286, in each unit. */
    for (size_t i = 0; i < COUNT_OF(units_ms); i++) {
        const double time_ms = number * units_ms[i];

        if (time_ms >= 1e12 && time_ms < 1e13)
            return (int64_t)llround(time_ms);
    }
    return UNKNOWN;
}
