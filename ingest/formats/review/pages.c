#include "ingest/formats/review/pages.h"

struct paged_list {
    const char *name;
    int64_t line; /* of its last page */
    int64_t items;
    int64_t stated_items;
    bool has_first_page;
    bool has_last_page;
};

void pages_add(struct arena *arena, struct pages *pages, const char *name, const json_t *page,
               int64_t line)
{
    const json_t *items = member(page, member(page, "nodes") ? "nodes" : "edges");
    struct paged_list *list = map_get(&pages->by_name, name);

    if (!json_is_array(items))
        return;
    if (!list) {
        list = arena_alloc(arena, sizeof *list);
        list->name = name;
        map_put(arena, &pages->by_name, name, list);
        *ARRAY_PUSH(arena, &pages->lists) = list;
    }
    list->line = line;
    list->items += (int64_t)json_array_size(items);
    list->stated_items = larger(list->stated_items, member_integer(page, "totalCount"));
    if (value_flag(member(page, "pageInfo.hasPreviousPage")) != 1)
        list->has_first_page = true;
    if (value_flag(member(page, "pageInfo.hasNextPage")) != 1)
        list->has_last_page = true;
}

void pages_warn(struct import *import, const struct pages *pages)
{
    for (size_t i = 0; i < pages->lists.count; i++) {
        const struct paged_list *list = pages->lists.items[i];

        if (!list->has_first_page || !list->has_last_page || list->items < list->stated_items)
            import_warn(import, list->line,
                        "%s have more pages than this file holds; fetch them with --paginate",
                        list->name);
    }
}
