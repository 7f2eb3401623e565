/* Sources that used to deliver and have gone quiet, or are back. */
#include "analyze/nightly/watch.h"
#include "analyze/policy/status.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "schema/query.h"

#define HISTORY_MS (366 * DAY_MS)
/* An epic that ends this close to a source's last fact explains the silence. */
#define WIND_DOWN_MS (2 * DAY_MS)
/* The next epic gets this long to bring the source back. */
#define WIND_UP_MS (4 * DAY_MS)

enum {
    WEEK = 7,
    LEAST_NIGHTS_DELIVERED = 3, /* on fewer it was an import of history, whatever days it covers */
    LEAST_DAYS_JUDGED = 5,
    MOST_DAYS_JUDGED = 60,
    DAYS_TO_EXCUSE_A_PAUSE = 20, /* with as many, the longest pause is taken for an outage */
    LEAST_DAYS_MISSED = 3
};

#define LOCAL_DAY(ms) "strftime('%s', " ms " / 1000, 'unixepoch', 'localtime') / 86400"

/* Only what flows steadily while work goes on: epics, tasks and settings come when they come. */
static const char *const kinds[] = { "model requests", "runs", "test runs", "reviews",
                                     "delegation decisions" };

/* clang-format off */
/* A file with several kinds, such as a transcript, counts as the first of them. */
static const char deliveries_sql[] =
    "WITH fact (kind, project, file, time_ms) AS ("
    " SELECT 0, project, source_file, time_ms FROM request"
    " UNION ALL SELECT 1, project, source_file, time_ms FROM run"
    " UNION ALL SELECT 2, project, source_file, time_ms FROM test_run"
    " UNION ALL SELECT 3, project, source_file, time_ms FROM review"
    " UNION ALL SELECT 4, project, source_file, time_ms FROM delegation_decision)"
    " SELECT project, file, min(min(kind)) OVER (PARTITION BY project, file),"
    " " LOCAL_DAY("time_ms") " AS day, max(time_ms) AS newest FROM fact"
    " WHERE time_ms BETWEEN max(:from, 86400000) AND :to AND :scope IN ('', project)"
    " GROUP BY project, file, day ORDER BY day, newest, project, file";
/* clang-format on */

static const char today_sql[] = "SELECT " LOCAL_DAY(":to");

static const char epics_sql[] =
    "SELECT status, time_ms, observed_ms, end_time_ms FROM epic WHERE project = :project";

/* The files of one project and kind in one folder. */
struct source {
    const char *key;
    const char *project;
    const char *kind;
    const char *folder; /* NULL for standard input */
    const char *newest_file;
    int64_t newest_ms;
    ARRAY(int64_t) days; /* the local days on which it delivered, ascending */
};

struct sources {
    ARRAY(struct source *) all;
    struct map by_key;
    int64_t end_ms;
    int64_t today;
};

static int64_t last_day(const struct source *source)
{
    return source->days.items[source->days.count - 1];
}

/* The place of the earliest day by which its rhythm is judged. */
static size_t first_judged(const struct source *source)
{
    return source->days.count > MOST_DAYS_JUDGED ? source->days.count - MOST_DAYS_JUDGED : 0;
}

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

static void take_delivery(struct arena *arena, struct sources *sources, struct query *query)
{
    const char *project = text_or(query_take_text(query, arena), "");
    const char *file = query_take_text(query, arena);
    const char *kind = kinds[query_take_integer(query)];
    const int64_t day = query_take_integer(query);
    const char *folder = folder_pattern(arena, file);
    const char *key = arena_printf(arena, "%s\n%s\n%s", project, kind, text_or(folder, ""));
    struct source *source = map_get(&sources->by_key, key);

    if (!source) {
        source = arena_alloc(arena, sizeof *source);
        *source = (struct source){ key, project, kind, folder };
        *ARRAY_PUSH(arena, &sources->all) = source;
        map_put(arena, &sources->by_key, key, source);
    }
    if (source->days.count == 0 || last_day(source) != day)
        *ARRAY_PUSH(arena, &source->days) = day;
    source->newest_file = file;
    source->newest_ms = query_take_integer(query);
}

static int load(const struct watch *watch, struct sources *sources, struct error *err)
{
    struct query query = query_open(watch->db, today_sql);

    sources->end_ms = smaller_known(watch->settings->now_ms, watch->settings->until_ms);
    query_bind_integer(&query, ":to", sources->end_ms);
    sources->today = query_next(&query) ? query_take_integer(&query) : 0;
    if (query_close(&query, err) < 0)
        return -1;
    query = query_open(watch->db, deliveries_sql);
    query_bind_text(&query, ":scope", watch->scope);
    query_bind_integer(&query, ":from", sources->end_ms - HISTORY_MS);
    query_bind_integer(&query, ":to", sources->end_ms);
    while (query_next(&query))
        take_delivery(watch->arena, sources, &query);
    return query_close(&query, err);
}

/* The days strictly between the two that fall on a weekday on which the source works. */
static int64_t days_missed(const bool works_on[WEEK], int64_t from, int64_t to)
{
    int64_t missed = 0;

    for (int64_t day = from + 1; day < to; day++)
        missed += works_on[day % WEEK];
    return missed;
}

static bool is_unusually_quiet(const struct source *source, int64_t today)
{
    const int64_t *days = source->days.items;
    bool works_on[WEEK] = { false };
    int64_t longest = 0;
    int64_t second = 0;

    if (source->days.count < LEAST_DAYS_JUDGED)
        return false;
    for (size_t i = first_judged(source); i < source->days.count; i++)
        works_on[days[i] % WEEK] = true;
    for (size_t i = first_judged(source) + 1; i < source->days.count; i++) {
        const int64_t pause = days_missed(works_on, days[i - 1], days[i]);

        second = larger(second, smaller_known(longest, pause));
        longest = larger(longest, pause);
    }
    const int64_t usual_pause = source->days.count >= DAYS_TO_EXCUSE_A_PAUSE ? second : longest;

    return days_missed(works_on, last_day(source), today) >= LEAST_DAYS_MISSED + 2 * usual_pause;
}

/* Whether an epic was finished about when the source stopped, and the next is not yet under way. */
static int is_between_epics(const struct watch *watch, const struct source *source, bool *is_idle,
                            struct error *err)
{
    struct query query = query_open(watch->db, epics_sql);
    const int64_t stopped_ms = source->newest_ms;
    bool has_finished = false;
    bool has_begun = false;

    query_bind_text(&query, ":project", source->project);
    while (query_next(&query)) {
        const bool is_done = progress_of(query_peek_text(&query)) == PROGRESS_DONE;
        const int64_t begin_ms = query_take_integer(&query);
        const int64_t observed_ms = query_take_integer(&query);
        const int64_t end_ms =
            known_or(query_take_integer(&query), is_done ? observed_ms : UNKNOWN);

        has_finished = has_finished || timestamp_within(end_ms, stopped_ms - WIND_DOWN_MS,
                                                        stopped_ms + WIND_DOWN_MS);
        has_begun = has_begun || timestamp_within(begin_ms, stopped_ms + WIND_DOWN_MS,
                                                  watch->settings->now_ms - WIND_UP_MS);
    }
    *is_idle = has_finished && !has_begun;
    return query_close(&query, err);
}

static const char *name_of(const struct watch *watch, const struct source *source)
{
    const bool is_obvious = text_equal(source->project, watch->digest.project);

    return arena_printf(watch->arena, "%s%s%s from %s", source->kind, is_obvious ? "" : " of ",
                        is_obvious ? "" : source->project,
                        text_or(source->folder, "standard input"));
}

static const char *describe_silence(const struct watch *watch, const struct source *source,
                                    int64_t today)
{
    struct arena *arena = watch->arena;
    const int64_t silent_days = today - last_day(source);
    const int64_t deliveries = (int64_t)(source->days.count - first_judged(source));
    const int64_t span = last_day(source) - source->days.items[first_judged(source)] + 1;
    const char *where = source->folder ? arena_printf(arena, ", in %s", source->newest_file) : "";

    return arena_printf(arena,
                        "No %s for %s. The last are of %s%s; until then they came on %s days. "
                        "If the work goes on, check what writes them.",
                        name_of(watch, source), phrase_count(arena, silent_days, "day"),
                        timestamp_date(arena, source->newest_ms, ZONE_LOCAL), where,
                        phrase_of(arena, deliveries, span));
}

static void note_delivery(struct watch *watch, const struct source *source, struct notice *notice)
{
    struct arena *arena = watch->arena;

    if (notice->state == NOTICE_OPEN)
        strings_add(arena, &watch->digest.back,
                    arena_printf(arena, "There are %s again, the first since %s.",
                                 name_of(watch, source),
                                 timestamp_date(arena, notice->seen_ms, ZONE_LOCAL)));
    notice->state = NOTICE_UNTOLD;
    notice->seen_ms = source->newest_ms;
    notice->deliveries++;
}

static int judge(struct watch *watch, const struct source *source, int64_t today, struct error *err)
{
    struct notice *notice = notices_get(watch->arena, &watch->sources, source->key);
    bool is_idle = false;

    if (source->newest_ms > notice->seen_ms) {
        note_delivery(watch, source, notice);
        return 0;
    }
    if (notice->state == NOTICE_OPEN || notice->deliveries < LEAST_NIGHTS_DELIVERED ||
        !is_unusually_quiet(source, today))
        return 0;
    if (is_between_epics(watch, source, &is_idle, err) < 0)
        return -1;
    if (!is_idle) {
        strings_add(watch->arena, &watch->digest.quiet, describe_silence(watch, source, today));
        notice->state = NOTICE_OPEN;
    }
    return 0;
}

int watch_sources(struct watch *watch, struct error *err)
{
    struct sources sources = { 0 };
    int result = load(watch, &sources, err);

    for (size_t i = 0; i < sources.all.count && result == 0; i++)
        result = judge(watch, sources.all.items[i], sources.today, err);
    return result < 0 ? error_wrap(err, "cannot tell which sources deliver") : 0;
}
