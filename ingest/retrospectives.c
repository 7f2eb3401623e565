/* Reading back the findings.json of earlier retrospectives. They are results, and so no facts. */
#include "base/file.h"
#include "base/member.h"
#include "base/path.h"
#include "base/repo.h"
#include "base/text.h"
#include "ingest/ingest.h"
#include "ingest/source.h"

/* A team may also commit them anywhere, under any folder name. */
static struct strings find_results(struct arena *arena, const struct settings *settings,
                                   struct strings *problems)
{
    struct repo *repo = settings->repo_top ? repo_open(arena, settings->repo_top) : NULL;
    struct strings written = { 0 };
    struct strings tracked = { 0 };
    struct strings paths = { 0 };
    struct error err;

    folder_list(arena, settings->out_path, &written, &err);
    for (size_t i = 0; i < written.count; i++) {
        if (text_starts_with(written.items[i], "retro-"))
            strings_add(
                arena, &paths,
                arena_printf(arena, "%s/%s/findings.json", settings->out_path, written.items[i]));
    }
    if (repo && repo_staged_files(repo, arena, &tracked, &err) < 0)
        strings_add(arena, problems,
                    arena_printf(arena, "cannot look for earlier retrospectives: %s", err.message));
    for (size_t i = 0; i < tracked.count; i++) {
        if (text_equal(path_base(tracked.items[i]), "findings.json"))
            strings_add(arena, &paths, path_join(arena, settings->repo_top, tracked.items[i]));
    }
    repo_close(repo);
    return paths;
}

static int64_t count_cases(struct arena *arena, const json_t *finding)
{
    const struct rule *rule = rule_find(member_text(finding, "rule"));
    const struct strings keys = text_split(arena, rule ? text_or(rule->cases_keys, "") : "", ',');
    int64_t cases = 0;

    for (size_t i = 0; i < keys.count; i++) {
        const json_t *value = member(member(finding, "data"), keys.items[i]);

        cases += larger(value_integer(value), (int64_t)json_array_size(value));
    }
    return larger(cases, 1);
}

/* Other tools write files of this name too; only ours say which epic they look back on. */
static void take(struct arena *arena, const json_t *root, const char *shown,
                 struct retrospectives *all)
{
    const json_t *about = member(root, "metrics.retrospective");
    const json_t *finding = NULL;

    if (!member_text(about, "epic") || !member_text(about, "label"))
        return;
    struct retrospective *past = ARRAY_PUSH(arena, all);

    *past = (struct retrospective){
        .file = shown,
        .project = arena_strdup(arena, member_text(about, "project")),
        .epic = arena_strdup(arena, member_text(about, "epic")),
        .label = arena_strdup(arena, member_text(about, "label")),
        .end_ms = member_time(about, "end_time", ZONE_UTC),
        .stories = member_integer(about, "stories"),
    };
    MEMBER_FOREACH(finding, root, "findings") {
        if (!text_equal(member_text(finding, "status"), "open") ||
            text_equal(member_text(finding, "severity"), "info") || !member_text(finding, "rule"))
            continue;
        *ARRAY_PUSH(arena, &past->findings) = (struct past_finding){
            .id = arena_strdup(arena, member_text(finding, "id")),
            .rule = arena_strdup(arena, member_text(finding, "rule")),
            .analyzer = arena_strdup(arena, text_or(member_text(finding, "analyzer"), "")),
            .title = arena_strdup(arena, text_or(member_text(finding, "title"), "")),
            .cases = count_cases(arena, finding),
        };
    }
}

struct retrospectives retrospectives_read(struct arena *arena, const struct settings *settings,
                                          struct strings *problems)
{
    struct retrospectives all = { 0 };
    const struct strings paths = find_results(arena, settings, problems);
    struct map seen = { 0 };

    for (size_t i = 0; i < paths.count; i++) {
        const char *path = path_resolve(arena, paths.items[i]);
        struct source source = { 0 };
        struct error err;

        if (!path || !map_add(arena, &seen, path))
            continue;
        const char *shown = path_public(arena, path, settings->top);

        if (input_open_regular(&source.input, path, &err) == 0 && source_json(&source, &err))
            take(arena, source.document.root, shown, &all);
        else if (text_starts_with(path_base(path_folder(arena, path)), "retro"))
            strings_add(arena, problems,
                        arena_printf(arena, "cannot follow up '%s': %s", shown, err.message));
        source_close(&source);
    }
    return all;
}
