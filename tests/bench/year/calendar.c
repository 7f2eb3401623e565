/* Chance, the calendar, and the writing of records. */
#include "base/text.h"
#include "tests/bench/draws.h"
#include "tests/bench/year/year.h"

enum {
    FIRST_DAY = 20089, /* 2025-01-01, in days since 1970 */
    YEAR_END_BREAK = 354
};

bool year_chance(const struct year *year, double share)
{
    return generator_fraction(year->generator) < share;
}

int64_t year_between(const struct year *year, int64_t low, int64_t high)
{
    return low + generator_below(year->generator, (uint32_t)(high - low + 1));
}

double year_lognormal(const struct year *year, double sigma)
{
    return exp(sigma * draw_normal(year->generator));
}

int64_t year_day(const struct year *year, int64_t time_ms)
{
    return (time_ms - year->start_ms) / DAY_MS;
}

/* 0 is Monday. */
static int64_t weekday(const struct year *year, int64_t day)
{
    return (year->start_ms / DAY_MS + day + 3) % 7;
}

static void take_off(struct year *year, size_t person, int64_t first, int64_t count)
{
    for (int64_t day = first; day < first + count && day < CALENDAR_DAYS; day++)
        year->is_working[person][day] = false;
}

static void take_weeks_off(struct year *year, size_t person, int64_t weeks)
{
    const int64_t day = year_between(year, 6, YEAR_DAYS - 1);

    take_off(year, person, day - weekday(year, day), 7 * weeks);
}

void year_draw_calendar(struct year *year)
{
    const int64_t offset = year_between(year, 0, YEAR_DAYS - 1);

    year->start_ms = (FIRST_DAY + offset) * DAY_MS;
    for (int64_t day = 0; day < CALENDAR_DAYS; day++) {
        const bool is_holiday = (offset + day + YEAR_DAYS - YEAR_END_BREAK) % YEAR_DAYS < 14 ||
                                year_chance(year, 8.0 / 260);
        const bool is_weekend =
            weekday(year, day) >= 5 && !(year->shape == SHAPE_SOLO && year_chance(year, 0.1));

        for (size_t person = 0; person < MOST_PEOPLE; person++)
            year->is_working[person][day] = !is_holiday && !is_weekend;
        year->is_provider_down[day] = year_chance(year, 0.01);
    }
    for (size_t person = 0; person < MOST_PEOPLE; person++) {
        take_weeks_off(year, person, year_between(year, 2, 3));
        take_weeks_off(year, person, 1);
    }
}

const char *work_new_id(const struct work *work, const char *prefix)
{
    return arena_printf(work->year->arena, "%s-%" PRId64, prefix, ++work->year->serial);
}

static const char *file_of(const struct work *work, const char *type)
{
    static const char *const people[MOST_PEOPLE] = { "first", "second", "third" };
    static const char *const of_transcripts[] = { "thread", "request", "operation", NULL };

    if (text_is_one_of(type, of_transcripts))
        return arena_printf(work->year->arena, "transcripts/%s/%s.jsonl", people[work->person],
                            work->thread);
    return arena_printf(work->year->arena, "logs/%s.jsonl", type);
}

void work_record(const struct work *work, const char *type, const char *id,
                 const struct entry *entries)
{
    struct year *year = work->year;
    struct fact *fact = arena_alloc(year->arena, sizeof *fact);

    *fact = fact_new(type, id);
    fact_set_text(fact, "project", "shop");
    fact_set_integer(fact, "time", work->now_ms);
    fact_set_text(fact, "time_basis", "recorded");
    fact_set_text(fact, "source_file", file_of(work, type));
    fact_set_integer(fact, "source_line", ++year->serial);
    for (const struct entry *entry = entries; entry->field; entry++) {
        const int index = fact_field_index(fact->type, entry->field);

        if (entry->list)
            fact_set_list(fact, entry->field, year->arena, entry->list);
        else if (index >= 0 && field_form(fact_field(fact->type, (size_t)index)) == VALUE_TEXT)
            fact_set_text(fact, entry->field, entry->text);
        else
            fact_set_integer(fact, entry->field, entry->number);
    }
    fact_observe(fact, work->now_ms);
    *ARRAY_PUSH(year->arena, &year->records) = (struct record){ work->now_ms, fact };
}

void work_spend(struct work *work, int64_t duration_ms)
{
    work->now_ms += duration_ms;
    work->spent_ms += duration_ms;
}

static int64_t draw_working_days_to_mend(const struct year *year)
{
    const double draw = generator_fraction(year->generator);

    if (draw < 0.6)
        return 0;
    return draw < 0.85 ? 1 : year_between(year, 2, 4);
}

static bool can_mend(const struct work *work, int64_t day)
{
    const struct year *year = work->year;

    if (year->shape != SHAPE_TEAM || year->waits_for_its_owner)
        return year->is_working[work->person][day];
    return year->is_working[0][day] || year->is_working[1][day] || year->is_working[2][day];
}

void work_wait_for_mending(struct work *work)
{
    struct year *year = work->year;
    const int64_t failed = smaller_known(year_day(year, work->now_ms), CALENDAR_DAYS - 1);
    int64_t left = larger(draw_working_days_to_mend(year),
                          !can_mend(work, failed) || year->is_provider_down[failed]);
    int64_t day = failed;

    year->mishaps[failed]++;
    while (left > 0 && day < CALENDAR_DAYS - 1) {
        year->oldest_unmended[day] = larger(year->oldest_unmended[day], day - failed + 1);
        left -= can_mend(work, ++day);
    }
    work->now_ms = larger(work->now_ms + 10 * MINUTE_MS,
                          year->start_ms + day * DAY_MS + year_between(year, 8, 11) * HOUR_MS);
}

void work_suffer(const struct work *work, const char *kind)
{
    *ARRAY_PUSH(work->year->arena, &work->year->setbacks) =
        (struct setback){ kind, work->task, work->now_ms, INT64_MAX };
}

/* A story is simulated from its start to its end, so its setbacks are the last. */
void work_recover(const struct work *work)
{
    struct setback *setbacks = work->year->setbacks.items;

    for (size_t i = work->year->setbacks.count; i-- > 0 && setbacks[i].task == work->task;)
        setbacks[i].mended_ms = smaller_known(setbacks[i].mended_ms, work->now_ms);
}

bool setback_is_new(const struct year *year, const struct setback *setback, int64_t now_ms)
{
    if (now_ms < setback->time_ms || now_ms >= setback->mended_ms)
        return false;
    for (size_t i = 0; i < year->setbacks.count; i++) {
        const struct setback *other = &year->setbacks.items[i];

        if (other->mended_ms <= now_ms && text_equal(other->kind, setback->kind))
            return false;
    }
    return true;
}

bool work_has_fault(const struct work *work, enum fault fault)
{
    struct year *year = work->year;

    if (year->fault != fault || year_day(year, work->now_ms) < FAULT_DAY)
        return false;
    year->fault_ms = smaller_known(year->fault_ms, work->now_ms);
    return true;
}
