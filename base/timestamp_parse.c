/* Reading a time in the spellings of people and programs. strptime would follow the locale. */
#include <math.h>
#include <strings.h>

#include "base/text.h"
#include "base/timestamp.h"

enum {
    DAYS_FROM_YEAR_ZERO_TO_1970 = 719468,
    SHORTEST_NAME = 3
};

/* What has been read of a time. */
struct written {
    struct tm parts;
    int milliseconds;
    int64_t offset_ms; /* how far its zone is ahead of UTC; UNKNOWN if it names none */
    bool is_ambiguous;
};

/* Reads from least to most digits, or gives -1. */
static int take_digits(const char **text, int least, int most)
{
    int value = 0;
    int count = 0;

    for (; count < most && is_digit(**text); count++)
        value = value * 10 + (*(*text)++ - '0');
    return count >= least ? value : -1;
}

static bool take_one_of(const char **text, const char *characters)
{
    for (; *characters; characters++) {
        if (**text == *characters) {
            ++*text;
            return true;
        }
    }
    return false;
}

static size_t count_letters(const char *text)
{
    size_t length = 0;

    while (is_letter(text[length]))
        length++;
    return length;
}

static bool take_word(const char **text, const char *word)
{
    const size_t length = strlen(word);

    if (strncasecmp(*text, word, length) != 0 || is_letter((*text)[length]))
        return false;
    *text = text_skip_blank(*text + length);
    return true;
}

static void skip_punctuation(const char **text)
{
    *text = text_skip_blank(*text + strspn(*text, ".,-/"));
}

/* The place of a name or of its abbreviation in the list, counted from 1; else 0. */
static int take_name(const char **text, const char *const *names)
{
    const size_t length = count_letters(*text);

    for (int i = 0; length >= SHORTEST_NAME && names[i]; i++) {
        if (strncasecmp(*text, names[i], length) == 0) {
            *text += length;
            skip_punctuation(text);
            return i + 1;
        }
    }
    return 0;
}

static int days_in_month(int year, int month)
{
    static const int days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    const bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    return days[month - 1] + (month == 2 && is_leap);
}

static bool set_date(struct written *time, int year, int month, int day)
{
    if (year < TM_YEAR_ZERO || month < 1 || month > 12)
        return false;
    time->parts.tm_year = year - TM_YEAR_ZERO;
    time->parts.tm_mon = month - 1;
    time->parts.tm_mday = day;
    return day >= 1 && day <= days_in_month(year, month);
}

static int take_milliseconds(const char **text)
{
    int milliseconds = 0;

    for (int weight = 100; is_digit(**text); weight /= 10)
        milliseconds += weight * (*(*text)++ - '0');
    return milliseconds;
}

static bool take_clock(const char **text, struct written *time)
{
    struct tm *parts = &time->parts;

    parts->tm_hour = take_digits(text, 1, 2);
    take_one_of(text, ":");
    parts->tm_min = take_digits(text, 2, 2);
    if (take_one_of(text, ":") || is_digit(**text))
        parts->tm_sec = take_digits(text, 2, 2);
    if (take_one_of(text, ".,"))
        time->milliseconds = take_milliseconds(text);
    *text = text_skip_blank(*text);
    if (parts->tm_hour >= 0 && parts->tm_hour <= 12 && **text != 'Z') {
        if (take_word(text, "am"))
            parts->tm_hour %= 12;
        else if (take_word(text, "pm"))
            parts->tm_hour = parts->tm_hour % 12 + 12;
    }
    return parts->tm_hour >= 0 && parts->tm_hour < 24 && parts->tm_min >= 0 && parts->tm_min < 60 &&
           parts->tm_sec >= 0 && parts->tm_sec <= 60;
}

/* BST, CST and IST are missing, since each is the name of several zones. */
static void take_zone_name(const char **text, struct written *time)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = { { "Z", 0 },    { "UTC", 0 },  { "UT", 0 },    { "GMT", 0 },  { "EST", -5 },
                  { "EDT", -4 }, { "CDT", -5 }, { "MST", -7 },  { "MDT", -6 }, { "PST", -8 },
                  { "PDT", -7 }, { "CET", 1 },  { "CEST", 2 },  { "EET", 2 },  { "EEST", 3 },
                  { "JST", 9 },  { "KST", 9 },  { "AEST", 10 }, { "AEDT", 11 } };

    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        if (take_word(text, zones[i].name)) {
            time->offset_ms = zones[i].hours * HOUR_MS;
            return;
        }
    }
}

static bool take_zone(const char **text, struct written *time)
{
    take_zone_name(text, time);
    const int sign = **text == '-' ? -1 : 1;

    if (known_or(time->offset_ms, 0) != 0 || !take_one_of(text, "+-"))
        return true;
    const int hours = take_digits(text, 1, 2);

    take_one_of(text, ":");
    const int minutes = take_digits(text, 0, 2);

    time->offset_ms = sign * (hours * HOUR_MS + minutes * MINUTE_MS);
    *text = text_skip_blank(*text);
    /* Go, Java and JavaScript go on to name the zone. */
    *text += **text == '(' || **text == '[' ? strlen(*text) : count_letters(*text);
    return hours >= 0 && hours <= 14 && minutes <= 59;
}

/* What may follow a date: a clock, a zone, both or nothing. */
static bool take_time_of_day(const char **text, struct written *time)
{
    take_one_of(text, "Tt_,");
    *text = text_skip_blank(*text);
    if (!is_digit(**text))
        take_word(text, "at");
    return (!is_digit(**text) || take_clock(text, time)) && take_zone(text, time);
}

/* 2026-03-09, 2026/03/09 and 20260309. */
static bool take_year_first(const char **text, struct written *time)
{
    const int year = take_digits(text, 4, 4);

    take_one_of(text, "-/.");
    const int month = take_digits(text, 1, 2);

    take_one_of(text, "-/.");
    return set_date(time, year, month, take_digits(text, 1, 2)) && take_time_of_day(text, time);
}

/* 25/03/2026 and 03/25/2026. Dots are written only with the day first. */
static bool take_year_last(const char **text, struct written *time)
{
    const int first = take_digits(text, 1, 2);
    const bool has_dots = **text == '.';
    const int second = take_one_of(text, "-/.") ? take_digits(text, 1, 2) : -1;
    const int year = take_one_of(text, "-/.") ? take_digits(text, 4, 4) : -1;
    const bool is_day_first = has_dots || first > 12;

    if (!set_date(time, year, is_day_first ? second : first, is_day_first ? first : second))
        return false;
    time->is_ambiguous = !is_day_first && second <= 12 && first != second;
    return !time->is_ambiguous && take_time_of_day(text, time);
}

static int take_day(const char **text)
{
    const int day = take_digits(text, 1, 2);

    if (day > 0 && count_letters(*text) == strlen("th"))
        *text += strlen("th");
    if (day > 0)
        skip_punctuation(text);
    return day;
}

/* "Mon, 9 Mar 2026 10:00:00 +0100", "March 9, 2026", and "Mon Mar 9 10:00:00 2026" of git. */
static bool take_named_month(const char **text, struct written *time)
{
    static const char *const weekdays[] = { "monday", "tuesday",  "wednesday", "thursday",
                                            "friday", "saturday", "sunday",    NULL };
    static const char *const months[] = { "january",  "february", "march",  "april",     "may",
                                          "june",     "july",     "august", "september", "october",
                                          "november", "december", NULL };

    take_name(text, weekdays);
    const int day_before = take_day(text);
    const int month = take_name(text, months);
    const int day = day_before > 0 ? day_before : take_day(text);

    if ((*text)[strspn(*text, "0123456789")] != ':')
        return set_date(time, take_digits(text, 4, 4), month, day) && take_time_of_day(text, time);
    if (!take_time_of_day(text, time) || !set_date(time, take_digits(text, 4, 4), month, day))
        return false;
    *text = text_skip_blank(*text);
    return take_zone(text, time);
}

static bool read_time(const char *text, struct written *time)
{
    const char *at = text_skip_blank(text);
    const size_t digits = strspn(at, "0123456789");
    const bool is_numeric =
        digits > 0 && at[digits] != ' ' && at[digits] && is_digit(at[digits + 1]);

    *time = (struct written){ .parts.tm_isdst = -1, .offset_ms = UNKNOWN };
    if (digits == strlen("1773050400") || digits == strlen("1773050400000"))
        return false;
    if (digits >= strlen("2026"))
        return take_year_first(&at, time) && !*at;
    return (is_numeric ? take_year_last(&at, time) : take_named_month(&at, time)) && !*at;
}

/* timegm, which POSIX lacks. Counting years from March puts the leap day last. */
static int64_t utc_from_parts(const struct tm *parts)
{
    const int64_t year = parts->tm_year + TM_YEAR_ZERO - (parts->tm_mon < 2);
    const int64_t month = (parts->tm_mon + 10) % 12;
    const int64_t leap_days = year / 4 - year / 100 + year / 400;
    const int64_t day_of_year = (153 * month + 2) / 5 + parts->tm_mday - 1;
    const int64_t days = year * 365 + leap_days + day_of_year - DAYS_FROM_YEAR_ZERO_TO_1970;

    return days * DAY_MS + parts->tm_hour * HOUR_MS + parts->tm_min * MINUTE_MS +
           parts->tm_sec * SECOND_MS;
}

int64_t timestamp_parse(const char *text, enum zone zone)
{
    struct written time;

    if (!text)
        return UNKNOWN;
    if (!read_time(text, &time))
        return timestamp_from_epoch(text_to_real(text));
    if (!is_known(time.offset_ms) && zone == ZONE_LOCAL)
        return (int64_t)mktime(&time.parts) * SECOND_MS + time.milliseconds;
    return utc_from_parts(&time.parts) + time.milliseconds - known_or(time.offset_ms, 0);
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
                        (int)strspn(date, "0123456789-/."), date);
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
