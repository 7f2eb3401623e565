#include "ingest/formats/junit/locate.h"

#include "base/text.h"
#include "ingest/formats/junit/definitions.h"
#include "ingest/formats/junit/shared.h"

/* What is read of a working tree: once in an ingest, and only if a test needs it. */
struct checkout {
    struct tree tree;
    struct definitions definitions;
    bool has_definitions;
};

struct locator {
    struct junit_shared *shared;
    const struct repo *repo;
    struct tree committed;
    struct arena scratch;
};

static struct checkout *checkout_of(const struct locator *locator)
{
    struct junit_shared *shared = locator->shared;
    struct checkout *checkout = map_get(&shared->checkouts, locator->repo->top);

    if (!checkout) {
        checkout = arena_alloc(&shared->arena, sizeof *checkout);
        checkout->tree = tree_of_work(locator->repo, &shared->arena);
        map_put(&shared->arena, &shared->checkouts, locator->repo->top, checkout);
    }
    return checkout;
}

static const char *find_named(const struct tree *tree, const struct junit_case *test,
                              struct arena *scratch)
{
    /* node:test names a case after a file that it could not load. */
    const char *loaded = test->runner == RUNNER_NODE && !test->suite ? test->name : NULL;
    const char *const paths[] = { test->file, test->suite_file, test->classname, test->suite,
                                  loaded };
    /* pytest puts a module that it could not import where the test's name would be. */
    const char *dotted = text_or(test->classname, test->name);

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const bool may_be_file = paths[i] && strchr(paths[i], '.');
        const char *path = may_be_file ? tree_find_path(tree, paths[i], scratch) : NULL;

        if (path)
            return path;
    }
    if (!dotted || text_equal(test->classname, test->name) || strchr(dotted, '/'))
        return NULL;
    return tree_find_module(tree, dotted, scratch);
}

static const char *find_by_name(struct locator *locator, const struct junit_case *test)
{
    const char *path = find_named(&locator->committed, test, &locator->scratch);

    return path ? path : find_named(&checkout_of(locator)->tree, test, &locator->scratch);
}

static const char *find_by_definition(struct locator *locator, const struct junit_case *test)
{
    struct checkout *checkout = checkout_of(locator);

    if (!checkout->has_definitions)
        checkout->definitions =
            definitions_read(&checkout->tree, locator->repo->top, &locator->shared->arena);
    checkout->has_definitions = true;
    return definitions_find(&checkout->definitions, test, &locator->scratch);
}

static bool is_same_class(const struct junit_case *a, const struct junit_case *b)
{
    return a->classname && a->runner != RUNNER_NODE && a->suite == b->suite &&
           text_equal(a->classname, b->classname) && text_equal(a->file, b->file);
}

const char **junit_locate(struct import *import, const struct junit_report *report,
                          const char *commit)
{
    const struct junit_case *cases = report->cases.items;
    const char **files = arena_array(import->arena, report->cases.count, sizeof *files);
    struct locator locator = { .shared = import->junit };
    const char *named = NULL;

    locator.repo = origins_lock_repo(import->origins, import->provenance.origin);
    if (locator.repo && commit)
        locator.committed = tree_of_commit(locator.repo, commit, import->arena);
    for (size_t i = 0; locator.repo && i < report->cases.count; i++) {
        if (i == 0 || !is_same_class(&cases[i - 1], &cases[i]))
            named = find_by_name(&locator, &cases[i]);
        files[i] = named ? named : find_by_definition(&locator, &cases[i]);
        arena_reset(&locator.scratch);
    }
    origins_unlock(import->origins);
    arena_free(&locator.scratch);
    return files;
}
