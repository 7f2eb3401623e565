#include "analyze/overview.h"

#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_PROJECTS_NAMED = 4
};

/* A title as the end of a sentence. One that opens with an id keeps its capital. */
static const char *as_clause(struct arena *arena, const char *title)
{
    const bool opens_with_word =
        title[0] && (title[1] == ' ' || (title[1] >= 'a' && title[1] <= 'z'));

    if (!opens_with_word)
        return title;
    return arena_printf(arena, "%s%s", text_lower(arena, arena_strndup(arena, title, 1)),
                        title + 1);
}

/* Among several projects a title opens with "shop: ", which no sentence can take up. */
static const char *describe_finding(struct arena *arena, const struct finding *finding)
{
    const char *prefix = arena_printf(arena, "%s: ", text_or(finding->project, ""));

    if (!finding->project || !text_starts_with(finding->title, prefix))
        return as_clause(arena, finding->title);
    return arena_printf(arena, "in %s, %s", finding->project,
                        as_clause(arena, finding->title + strlen(prefix)));
}

void overview_add_verdict(struct results *results)
{
    struct arena *arena = &results->arena;
    const size_t open = results_count_open(results, SEVERITY_WARNING);
    const struct finding *top = results->findings.count ? results->findings.items[0] : NULL;

    results->verdict_tone = TONE_GOOD;
    if (top && open > 0) {
        const char *opening =
            open == 1 ? "One problem needs attention:"
                      : arena_printf(arena, "%zu problems need attention; first,", open);

        results->verdict = arena_printf(arena, "%s %s.", opening, describe_finding(arena, top));
        results->verdict_tone = top->severity == SEVERITY_ERROR ? TONE_BAD : TONE_WARNING;
    } else if (top && top->severity > SEVERITY_INFO && top->accepted_reason) {
        results->verdict =
            arena_printf(arena, "Nothing needs attention beyond what is accepted: %s.",
                         describe_finding(arena, top));
    } else if (top && top->severity > SEVERITY_INFO) {
        results->verdict = arena_printf(arena, "Nothing needs attention now, but earlier %s.",
                                        describe_finding(arena, top));
    } else if (results->sections.count > 0) {
        results->verdict = "Nothing in what was recorded needs attention.";
    } else {
        results->verdict = "Nothing could be diagnosed: no analysis has the facts that it needs.";
        results->verdict_tone = TONE_MUTED;
    }
}

const char *overview_scope(const struct analysis *analysis)
{
    struct arena *arena = analysis->arena;
    const struct settings *settings = analysis->settings;
    struct buf scope = { 0 };

    buf_puts(&scope, text_or(analysis->project,
                             phrase_list(arena, &analysis->projects, MOST_PROJECTS_NAMED)));
    buf_puts(&scope, scope.length ? ", " : "");
    if (is_known(settings->since_ms))
        buf_printf(&scope, "from %s%s", timestamp_date(arena, settings->since_ms, ZONE_LOCAL),
                   is_known(settings->until_ms) ? " " : "");
    if (is_known(settings->until_ms))
        buf_printf(&scope, "to %s", timestamp_date(arena, settings->until_ms - 1, ZONE_LOCAL));
    if (!is_known(settings->since_ms) && !is_known(settings->until_ms))
        buf_puts(&scope, "all that is recorded");
    return buf_finish(&scope, arena);
}
