#include "analyze/policy/selection.h"

#include "analyze/policy/path_kinds.h"
#include "base/buf.h"
#include "base/text.h"

enum {
    MOST_GROUPS = 10 /* the whole match, and \1 to \9 */
};

bool selection_is_configured(const struct selection_settings *rule)
{
    return rule->modules.count + rule->also.count + rule->full_on.count > 0;
}

const char *pattern_quote(struct arena *arena, const char *text)
{
    struct buf quoted = { 0 };

    for (const char *c = text; *c; c++) {
        if (strchr(".[()*+?{|^$\\", *c))
            buf_putc(&quoted, '\\');
        buf_putc(&quoted, *c);
    }
    return buf_finish(&quoted, arena);
}

/* The rule's `result` with what its pattern captures of the path; NULL if that does not match. */
static const char *expand(struct arena *arena, const struct path_rule *rule, const char *path,
                          bool is_pattern)
{
    regmatch_t groups[MOST_GROUPS];
    struct buf text = { 0 };

    if (regexec(rule->compiled, path, MOST_GROUPS, groups, 0) != 0)
        return NULL;
    for (const char *c = rule->result; *c; c++) {
        if (c[0] != '\\' || c[1] < '0' || c[1] > '9') {
            const size_t length = c[0] == '\\' && c[1] ? 2 : 1;

            buf_add(&text, c, length);
            c += length - 1;
            continue;
        }
        const regmatch_t group = groups[*++c - '0'];

        if (group.rm_so >= 0) {
            const char *captured =
                arena_strndup(arena, path + group.rm_so, (size_t)(group.rm_eo - group.rm_so));

            buf_puts(&text, is_pattern ? pattern_quote(arena, captured) : captured);
        }
    }
    return buf_finish(&text, arena);
}

const char *selection_module_of(struct arena *arena, const struct selection_settings *rule,
                                const char *path)
{
    const char *module = NULL;

    for (size_t i = 0; i < rule->modules.count && !module; i++)
        module = expand(arena, &rule->modules.items[i], path, false);
    return module;
}

bool selection_runs_all_for(const struct selection_settings *rule, const char *path)
{
    for (size_t i = 0; i < rule->full_on.count; i++) {
        if (regexec(rule->full_on.items[i].compiled, path, 0, NULL, 0) == 0)
            return true;
    }
    return false;
}

static void add_further(struct arena *arena, struct selection *selection, const char *source,
                        const char *because)
{
    for (size_t i = 0; i < selection->further.count; i++) {
        if (text_equal(selection->further.items[i]->source, source))
            return;
    }
    struct further_tests *further = arena_alloc(arena, sizeof *further);

    further->source = source;
    further->because = because;
    if (regcomp(&further->pattern, source, REG_EXTENDED | REG_NOSUB) == 0)
        *ARRAY_PUSH(arena, &selection->further) = further;
    else
        selection->problem = arena_printf(arena, "'%s' is no valid pattern", source);
}

void test_set_add(struct arena *arena, struct test_set *tests, const char *path, const char *module)
{
    map_add(arena, &tests->paths, path);
    if (module)
        map_add(arena, &tests->modules, module);
}

/* Tells whether any entry is for this file. */
static bool add_also(struct arena *arena, struct selection *selection,
                     const struct selection_settings *rule, const char *path)
{
    bool is_named = false;

    for (size_t i = 0; i < rule->also.count; i++) {
        const char *source = expand(arena, &rule->also.items[i], path, true);

        if (source)
            add_further(arena, selection, source, path);
        is_named = is_named || source;
    }
    return is_named;
}

/* Code in a module without tests lacks them. A fixture or a setting there may serve any test. */
static bool is_placed(const struct test_set *tests, const char *path, const char *module)
{
    const enum path_kind kind = path_kind_of(path);

    if (kind == PATH_DOCUMENTATION || kind == PATH_TEST || map_get(&tests->paths, path))
        return true;
    return module && (kind == PATH_CODE || map_get(&tests->modules, module));
}

static void add_file(struct arena *arena, struct selection *selection,
                     const struct selection_settings *rule, const struct test_set *tests,
                     const char *path)
{
    const char *module = selection_module_of(arena, rule, path);
    const bool is_accounted_for =
        add_also(arena, selection, rule, path) || is_placed(tests, path, module);
    const bool runs_all = selection_runs_all_for(rule, path);

    map_add(arena, &selection->changed, path);
    if (module && !map_get(&selection->modules, module))
        map_put(arena, &selection->modules, module, arena_strdup(arena, path));
    if (is_accounted_for && !runs_all)
        return;
    const char *because =
        arena_printf(arena, "%s changed%s", path, runs_all ? "" : ", and no rule accounts for it");

    if (runs_all)
        selection->full_because = text_or(selection->full_because, because);
    else
        selection->unaccounted_because = text_or(selection->unaccounted_because, because);
    if (runs_all || path_kind_of(path) != PATH_CODE)
        selection->wide_because = text_or(selection->wide_because, because);
}

struct selection selection_by_rule_alone(struct arena *arena, const struct selection_settings *rule,
                                         const struct test_set *tests,
                                         const struct strings *changed)
{
    struct selection selection = { 0 };

    for (size_t i = 0; i < changed->count; i++)
        add_file(arena, &selection, rule, tests, changed->items[i]);
    if (rule->max_modules > 0 && (int64_t)selection.modules.count > rule->max_modules)
        selection.full_because =
            arena_printf(arena, "%zu modules changed", selection.modules.count);
    selection.full_because = text_or(selection.problem, selection.full_because);
    return selection;
}

struct selection selection_of(struct arena *arena, const struct selection_settings *rule,
                              const struct test_set *tests, const struct strings *changed)
{
    struct selection selection = selection_by_rule_alone(arena, rule, tests, changed);

    selection.full_because = text_or(selection.full_because, selection.unaccounted_because);
    return selection;
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->further.count; i++)
        regfree(&selection->further.items[i]->pattern);
    selection->further.count = 0;
}

const char *selection_because(const struct selection *selection, const char *test_file,
                              const char *module)
{
    const char *because = module ? map_get(&selection->modules, module) : NULL;

    for (size_t i = 0; i < selection->further.count && !because; i++) {
        if (regexec(&selection->further.items[i]->pattern, test_file, 0, NULL, 0) == 0)
            because = selection->further.items[i]->because;
    }
    return because;
}

enum selected_as selection_takes(const struct selection *selection, const char *test_file,
                                 const char *module)
{
    if (map_get(&selection->changed, test_file))
        return SELECTED_AS_CHANGED;
    if (selection->full_because)
        return SELECTED_WITH_ALL;
    if (module && map_get(&selection->modules, module))
        return SELECTED_BY_MODULE;
    return selection_because(selection, test_file, NULL) ? SELECTED_BY_ALSO : NOT_SELECTED;
}
