/* The finding for tokens that have no price. */
#include "analyze/usage/usage.h"
#include "base/inert.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

struct strings usage_unpriced_names(struct arena *arena, const struct usage *usage)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < usage->models.count; i++) {
        const struct group *model = usage->models.items[i];

        if (model->all.unpriced_tokens > 0)
            strings_add(arena, &names, text_or(model->name, "an unnamed model"));
    }
    return names;
}

/* A word stands for each price: a number pasted unread would pass for the real one. */
static const char *config_line(struct arena *arena, const struct group *model)
{
    struct strings members = { 0 };
    const char *quoted = inert_quote(arena, model->name);

    for (enum token_kind kind = TOKENS_INPUT; kind < TOKEN_KIND_COUNT; kind++) {
        if (model->all.unpriced_kinds & (1U << kind))
            strings_add(arena, &members, arena_printf(arena, "%s: PRICE", token_kind_key(kind)));
    }
    return arena_printf(arena, "    %s: {%s}", quoted, strings_join(arena, &members, ", "));
}

/* NULL if no model that lacks a price has a name. */
static const char *config_snippet(const struct analysis *analysis, const struct usage *usage)
{
    struct arena *arena = analysis->arena;
    struct strings lines = { 0 };

    for (size_t i = 0; i < usage->models.count; i++) {
        const struct group *model = usage->models.items[i];

        if (model->name && model->all.unpriced_tokens > 0)
            strings_add(arena, &lines, config_line(arena, model));
    }
    if (lines.count == 0)
        return NULL;
    return arena_printf(arena, "prices:\n  date: %s\n  models:\n%s",
                        timestamp_date(arena, analysis->settings->now_ms, ZONE_LOCAL),
                        strings_join(arena, &lines, "\n"));
}

void usage_find_unpriced(struct analysis *analysis, const struct usage *usage)
{
    struct arena *arena = analysis->arena;
    const struct strings names = usage_unpriced_names(arena, usage);
    const int64_t tokens = usage->total.all.unpriced_tokens;

    if (names.count == 0)
        return;
    struct finding *finding =
        analysis_add_finding(analysis, "usage-unpriced-model", analysis->project, "prices");

    finding->severity = SEVERITY_INFO;
    finding->subject = phrase_list(arena, &names, 3);
    finding->title = arena_printf(arena, "Prices are missing for %s", finding->subject);
    finding->summary = arena_printf(
        arena, "%s of %s tokens have no price, so every cost leaves them out.",
        phrase_magnitude(arena, tokens), phrase_magnitude(arena, spend_tokens(&usage->total.all)));
    finding->snippet = config_snippet(analysis, usage);
    finding->fix = finding->snippet ? "Add this to debrief.yml, with US dollars per million tokens "
                                      "in place of each PRICE."
                                    : "Record the model of each request or run.";
    member_set_texts(finding->data, "models", &names);
    member_set_integer(finding->data, "unpriced_tokens", tokens);
}
