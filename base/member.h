/*
 * Reading and writing members of JSON objects. Models write many of our inputs, so reading is
 * lenient: a number may be a string, and anything absent or unreadable is "not recorded".
 */
#ifndef BASE_MEMBER_H
#define BASE_MEMBER_H

#include <jansson.h>

#include "base/arena.h"
#include "base/timestamp.h"

/* The value at a dotted path such as "git.branch". NULL if it is absent or null. */
json_t *member(const json_t *object, const char *path);

/* Whether the key is there, be it with null. */
bool member_exists(const json_t *object, const char *key);

/* NULL unless it is a string with something in it. */
const char *member_text(const json_t *object, const char *path);

/* Whether it is that word, in any letter case and with any spaces, hyphens or underscores. */
bool member_is(const json_t *object, const char *path, const char *word);

/* A string, or a number written as one. */
const char *member_id(struct arena *arena, const json_t *object, const char *path);
int64_t member_integer(const json_t *object, const char *path);
int64_t member_flag(const json_t *object, const char *path);
int64_t member_time(const json_t *object, const char *path, enum zone zone);

/* The same conversions, for a value in hand. */
const char *value_id(struct arena *arena, const json_t *value);
double value_real(const json_t *value);
double value_count(const json_t *value); /* as number_count reads it; it may have a fraction */
int64_t value_integer(const json_t *value);
int64_t value_flag(const json_t *value);
int64_t value_time(const json_t *value, enum zone zone);

/* Runs the body for each item of the array at path; not at all if there is no such array. */
#define MEMBER_FOREACH(item, object, path)                                                       \
    for (size_t item##_index = 0; ((item) = json_array_get(member(object, path), item##_index)); \
         item##_index++)

/* These write null for what is not recorded. */
void member_set_text(json_t *object, const char *key, const char *text);
void member_set_integer(json_t *object, const char *key, int64_t value);
void member_set_real(json_t *object, const char *key, double value);
void member_set_flag(json_t *object, const char *key, int64_t flag);
void member_set_time(json_t *object, const char *key, int64_t time_ms);

/* Each makes an empty container, hands it to its parent and gives it back for filling. */
json_t *member_add_object(json_t *object, const char *key);
json_t *member_add_array(json_t *object, const char *key);
json_t *array_add_object(json_t *array);

/* A JSON string, with bytes that are not UTF-8 replaced. */
json_t *value_from_text(const char *text);

/* A new array of such strings. */
json_t *value_from_texts(const struct strings *texts);
void member_set_texts(json_t *object, const char *key, const struct strings *texts);

/* Compact JSON with sorted keys: equal values give equal text. */
const char *value_canonical(struct arena *arena, const json_t *value);

#endif
