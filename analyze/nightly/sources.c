/* Sources that used to deliver and have gone quiet, or are back. */
#include "analyze/nightly/watch.h"
#include "analyze/policy/status.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

/* An epic that ends this close to a source's last fact explains the silence. */
#define WIND_DOWN_MS (2 * DAY_MS)
/* The next epic gets this long to bring the source back. */
#define WIND_UP_MS (4 * DAY_MS)

enum {
    WEEK = 7,
    SATURDAY = 2,               /* 1970 began on a Thursday */
    LEAST_NIGHTS_DELIVERED = 3, /* on fewer it was an import of history, whatever days it covers */
    LEAST_DAYS_JUDGED = 5,
    MOST_DAYS_JUDGED = 60,
    DAYS_TO_EXCUSE_A_PAUSE = 20, /* with as many, the longest pause is taken for an outage */
    LEAST_DAYS_MISSED = 3,
    LONGEST_HOLIDAY = 45 /* days, as several may run into each other */
};

/* Only what flows steadily while work goes on: epics, tasks and settings come when they come. */
static const char *const kinds[] = { "model requests", "runs", "test runs", "reviews",
                                     "delegation decisions" };

/* Of the last year. A file with several kinds, such as a transcript, counts as the first. */
static const char deliveries_sql[] =
    "WITH fact (kind, project, file, time_ms) AS ("
    " SELECT 0, project, source_file, time_ms FROM request"
    " UNION ALL SELECT 1, project, source_file, time_ms FROM run"
    " UNION ALL SELECT 2, project, source_file, time_ms FROM test_run"
    " UNION ALL SELECT 3, project, source_file, time_ms FROM review"
    " UNION ALL SELECT 4, project, source_file, time_ms FROM delegation_decision)"
    " SELECT project, file, min(min(kind)) OVER (PARTITION BY project, file),"
    " strftime('%s', time_ms / 1000, 'unixepoch', 'localtime') / 86400 AS day, max(time_ms)"
    " FROM fact WHERE time_ms BETWEEN max(:time - 366 * 86400000, 86400000) AND :time"
    " AND :project IN ('', project) GROUP BY project, file, day ORDER BY 5 DESC, project, file";

/* An epic gives no more work once each of its stories has been taken up. */
static const char epics_sql[] =
    "SELECT status, time_ms, observed_ms,"
    " coalesce(end_time_ms, iif(is_all_tried, worked_ms, NULL)), worked_ms FROM epic LEFT JOIN ("
    " SELECT s.epic AS id, min(w.task NOT NULL) AS is_all_tried, max(w.time_ms) AS worked_ms"
    " FROM story AS s LEFT JOIN daily_work AS w ON (w.project, w.task) = (s.project, s.id)"
    " WHERE s.project = :project GROUP BY s.epic) USING (id) WHERE project = :project";

/* The files of one project and kind in one folder. */
struct source {
    const char *key;
    const char *project;
    const char *name;
    const char *newest_file; /* NULL for standard input */
    int64_t newest_ms;
    bool is_newest_of_kind;
    size_t day_count;
    int64_t days[MOST_DAYS_JUDGED]; /* the local days on which it delivered, from the latest back */
    int64_t on_weekday[WEEK];       /* how many of those */
};

struct sources {
    ARRAY(struct source *) all;
    struct map by_key;
    struct map kinds;
};

/* Folders that are named for a date, a build or a task count as one. */
static const char *folder_pattern(struct arena *arena, const char *file)
{
    if (!file || text_equal(file, "-"))
        return NULL;
    struct strings parts = text_split(arena, path_folder(arena, file), '/');

    for (size_t i = 0; i < parts.count; i++) {
        if (strpbrk(parts.items[i], "0123456789"))
            parts.items[i] = "*";
    }
    return arena_printf(arena, "%s%s/", file[0] == '/' ? "/" : "",
                        strings_join(arena, &parts, "/"));
}

static void take_delivery(const struct watch *watch, struct sources *sources, struct query *query)
{
    struct arena *arena = watch->arena;
    const char *project = text_or(query_take_text(query, arena), "");
    const char *file = query_take_text(query, arena);
    const char *kind = kinds[query_take_integer(query)];
    const int64_t day = query_take_integer(query);
    const char *folder = folder_pattern(arena, file);
    const char *key = arena_printf(arena, "%s\n%s\n%s", project, kind, text_or(folder, ""));
    struct source *source = map_get(&sources->by_key, key);

    if (!source) {
        if (!text_equal(project, watch->digest.project))
            kind = arena_printf(arena, "%s of %s", kind, project);
        const char *name =
            arena_printf(arena, "%s from %s", kind, text_or(folder, "standard input"));

        source = *ARRAY_PUSH(arena, &sources->all) = arena_alloc(arena, sizeof *source);
        *source = (struct source){ key, project, name, folder ? file : NULL };
        source->newest_ms = query_take_integer(query);
        source->is_newest_of_kind = map_add(arena, &sources->kinds, kind);
        map_put(arena, &sources->by_key, key, source);
    } else if (source->day_count == MOST_DAYS_JUDGED ||
               source->days[source->day_count - 1] == day) {
        return;
    }
    source->days[source->day_count++] = day;
    source->on_weekday[day % WEEK]++;
}

/* The days strictly between the two that fall on a weekday on which the source works. */
static int64_t days_missed(const struct source *source, int64_t from, int64_t to)
{
    int64_t missed = 0;

    for (int64_t day = from + 1; day < to; day++)
        missed += source->on_weekday[day % WEEK] > 0;
    return missed;
}

static int64_t usual_pause(const struct source *source)
{
    int64_t longest = 0;
    int64_t second = 0;

    for (size_t i = 1; i < source->day_count; i++) {
        const int64_t pause = days_missed(source, source->days[i], source->days[i - 1]);

        second = larger(second, smaller_known(longest, pause));
        longest = larger(longest, pause);
    }
    return source->day_count >= DAYS_TO_EXCUSE_A_PAUSE ? second : longest;
}

/* It works through weekends, or once a week. */
static bool is_scheduled(const struct source *source)
{
    const int64_t *on = source->on_weekday;
    const int64_t days = (int64_t)source->day_count;

    return 6 * (on[SATURDAY] + on[SATURDAY + 1]) >= days || on[source->days[0] % WEEK] == days;
}

/* Whether an epic was finished about when the source stopped, and the next is not yet under way. */
static bool is_between_epics(struct watch *watch, const struct source *source)
{
    struct query query = watch_query(watch, epics_sql, source->project, UNKNOWN);
    const int64_t stopped_ms = source->newest_ms;
    bool has_finished = false;
    bool has_begun = false;

    while (query_next(&query)) {
        const bool is_done = progress_of(query_peek_text(&query)) == PROGRESS_DONE;
        const int64_t begin_ms = query_take_integer(&query);
        const int64_t observed_ms = query_take_integer(&query);
        const int64_t end_ms =
            known_or(query_take_integer(&query), is_done ? observed_ms : UNKNOWN);
        const int64_t worked_ms = query_take_integer(&query);

        has_begun |= !is_known(end_ms) && worked_ms >= stopped_ms - HOUR_MS;
        has_finished |=
            timestamp_within(end_ms, stopped_ms - WIND_DOWN_MS, stopped_ms + WIND_DOWN_MS);
        has_begun |= timestamp_within(begin_ms, stopped_ms + WIND_DOWN_MS,
                                      watch->settings->now_ms - WIND_UP_MS);
    }
    query_close(&query, &watch->failure);
    return has_finished && !has_begun;
}

/* People take holidays, so their silence counts only while work goes on that nothing records. */
static bool is_quiet(struct watch *watch, const struct source *source, int64_t today)
{
    const int64_t allowed = LEAST_DAYS_MISSED + 2 * usual_pause(source);

    if (source->day_count < LEAST_DAYS_JUDGED ||
        days_missed(source, source->days[0], today) < allowed || is_between_epics(watch, source))
        return false;
    return is_scheduled(source) || today - source->days[0] > LONGEST_HOLIDAY ||
           (source->is_newest_of_kind &&
            watch_working_days(watch, source->project, source->newest_ms) >= allowed);
}

static const char *describe_silence(struct arena *arena, const struct source *source, int64_t today)
{
    const int64_t span = source->days[0] - source->days[source->day_count - 1] + 1;

    return arena_printf(arena,
                        "No %s for %s. The last are of %s%s%s; until then they came on %s days. "
                        "If the work goes on, check what writes them.",
                        source->name, phrase_count(arena, today - source->days[0], "day"),
                        timestamp_date(arena, source->newest_ms, ZONE_LOCAL),
                        source->newest_file ? ", in " : "", text_or(source->newest_file, ""),
                        phrase_of(arena, (int64_t)source->day_count, span));
}

static void judge(struct watch *watch, const struct source *source, int64_t today)
{
    struct arena *arena = watch->arena;
    struct notice *notice = notices_get(arena, &watch->sources, source->key);

    if (source->newest_ms > notice->seen_ms) {
        if (notice->state == NOTICE_OPEN)
            strings_add(arena, &watch->digest.back,
                        arena_printf(arena, "There are %s again, the first since %s.", source->name,
                                     timestamp_date(arena, notice->seen_ms, ZONE_LOCAL)));
        notice->state = NOTICE_UNTOLD;
        notice->seen_ms = source->newest_ms;
        notice->deliveries++;
    } else if (notice->state != NOTICE_OPEN && notice->deliveries >= LEAST_NIGHTS_DELIVERED &&
               is_quiet(watch, source, today)) {
        strings_add(arena, &watch->digest.quiet, describe_silence(arena, source, today));
        notice->state = NOTICE_OPEN;
    }
}

void watch_sources(struct watch *watch)
{
    const int64_t end_ms = smaller_known(watch->settings->now_ms, watch->settings->until_ms);
    const char *date = timestamp_date(watch->arena, end_ms, ZONE_LOCAL);
    struct query query = watch_query(watch, deliveries_sql, watch->scope, end_ms);
    struct sources sources = { 0 };

    while (query_next(&query))
        take_delivery(watch, &sources, &query);
    query_close(&query, &watch->failure);
    for (size_t i = 0; i < sources.all.count; i++)
        judge(watch, sources.all.items[i], timestamp_parse(date, ZONE_UTC) / DAY_MS);
}
