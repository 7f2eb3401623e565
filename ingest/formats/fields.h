/* Filling facts from JSON and YAML, whose writers spell one member in several ways. */
#ifndef INGEST_FORMATS_FIELDS_H
#define INGEST_FORMATS_FIELDS_H

#include "base/hash.h"
#include "base/map.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/prose.h"

/* An importer's usual_names. */
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* For the files that a workflow overwrites as it goes. Their usual names come last. */
#define WORKFLOW_IMPORTER(format, recogniser, loader, ...)                                     \
    {                                                                                          \
        .name = (format), .recognises = (recogniser), .load = (loader),                        \
        .upkeep = UPKEEP_OVERWRITTEN, .usual_names = NAMES(__VA_ARGS__), .wants_commits = true \
    }

/* A warning or a remark at the line of a JSON or YAML value. */
#define WARN_AT(import, value, ...) import_warn(import, import_line(import, value), __VA_ARGS__)
#define REMARK_AT(import, value, ...) import_remark(import, import_line(import, value), __VA_ARGS__)

/* The severities of issues, the worst first. */
#define SEVERITIES "critical|high|medium|low"

/* `paths` is a choice of dotted paths, the best first. These give NULL or UNKNOWN for none. */
json_t *any_member(const json_t *object, const char *paths);
const char *any_text(const json_t *object, const char *paths);
const char *any_id(struct arena *arena, const json_t *object, const char *paths);
int64_t latest_of(const json_t *object, const char *paths, enum zone zone);

/* A key at the top counts even if it holds null. */
size_t count_keys(const json_t *object, const char *paths);
bool has_keys(const json_t *object, const char *paths);

/* Sets a field as import_members does. The first takes a time without a zone for UTC. */
void fill(struct import *import, struct fact *fact, const char *field, const json_t *object,
          const char *paths);
void fill_in(struct import *import, struct fact *fact, const char *field, const json_t *object,
             const char *paths, enum zone zone);

/* Sets a field to the title that the text gives. */
void fill_title(struct import *import, struct fact *fact, const char *field, const char *text);

/* Puts a fact that was read from the object. */
void put_from(struct import *import, struct fact *fact, const json_t *object);

/* Sets `replaces` to ids that the fact had before, if there are any. */
void fill_replaced(struct arena *arena, struct fact *fact, const struct strings *ids);

/* The next object of a list, or NULL. Warns of whatever else is there. `passed` starts at 0. */
const json_t *next_object(struct import *import, const json_t *parent, const char *path,
                          size_t *passed);

/* Reads the source's one JSON object, or each item of its array. */
int read_each_root(struct import *import, void (*read)(struct import *import, json_t *root),
                   struct error *err);

/* An action item of a retrospective. Without a name it is known by its words, in any file. */
struct fact action_fact(struct import *import, const char *epic, const char *name,
                        const char *text);

/* What a review found, as the source has it. Any part may be left out. */
struct issue {
    const char *severity;
    const char *label; /* the reviewer's own word for it, in lower case */
    const char *summary;
    const char *file;
    int64_t line;
    const char *id;
    const char *found_by;
};

/* Appends to a list for fact_set_list, which is made if it is NULL. Gives the new item. */
json_t *issue_add(struct import *import, json_t **list, struct issue issue);

/* Entries by key, and in the order in which they came. Starts zeroed. */
struct roster {
    struct map by_key;
    ARRAY(void *) all;
};

/* The key's entry, which is `size` zero bytes if it is new. */
void *roster_entry(struct arena *arena, struct roster *roster, const char *key, size_t size);

#endif
