#include "base/yaml_shape.h"

#include <yaml.h>

#include "base/bounds.h"
#include "base/map.h"

struct extent {
    int64_t values;
    int64_t bytes;
    int levels;
};

struct open_container {
    struct extent *anchored; /* where its extent is to be noted, or NULL */
    struct extent before;
    int levels_inside;
};

struct survey {
    struct arena arena;
    struct map anchors; /* to a struct extent */
    int anchor_count;
    struct extent total; /* its levels are those of the deepest place */
    struct open_container open[BOUND_YAML_DEPTH + 2];
    int depth;
};

/* Until its value ends, an anchor is endlessly deep: an alias to it would hold itself. */
static struct extent *add_anchor(struct survey *survey, const yaml_char_t *name)
{
    if (!name)
        return NULL;
    struct extent *extent = arena_alloc(&survey->arena, sizeof *extent);

    extent->levels = BOUND_YAML_DEPTH + 1;
    map_put(&survey->arena, &survey->anchors, arena_strdup(&survey->arena, (const char *)name),
            extent);
    survey->anchor_count++;
    return extent;
}

static void reach(struct survey *survey, int levels)
{
    struct open_container *around = &survey->open[survey->depth];

    if (levels > around->levels_inside)
        around->levels_inside = levels;
    if (survey->depth + levels > survey->total.levels)
        survey->total.levels = survey->depth + levels;
}

static void add_value(struct survey *survey, const struct extent *value)
{
    survey->total.values += value->values;
    survey->total.bytes += value->bytes;
    reach(survey, value->levels);
}

static void add_scalar(struct survey *survey, const yaml_event_t *event)
{
    const struct extent scalar = { 1, (int64_t)event->data.scalar.length };
    struct extent *anchored = add_anchor(survey, event->data.scalar.anchor);

    if (anchored)
        *anchored = scalar;
    add_value(survey, &scalar);
}

static void enter(struct survey *survey, const yaml_char_t *anchor)
{
    const struct open_container container = { add_anchor(survey, anchor), survey->total };

    add_value(survey, &(struct extent){ .values = 1, .levels = 1 });
    survey->open[++survey->depth] = container;
}

static void leave(struct survey *survey)
{
    const struct open_container closed = survey->open[survey->depth--];
    const struct extent extent = { survey->total.values - closed.before.values,
                                   survey->total.bytes - closed.before.bytes,
                                   closed.levels_inside + 1 };

    if (closed.anchored)
        *closed.anchored = extent;
    reach(survey, extent.levels);
}

static void take_event(struct survey *survey, const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT) {
        add_scalar(survey, event);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        enter(survey, event->data.sequence_start.anchor);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        enter(survey, event->data.mapping_start.anchor);
    } else if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT) {
        leave(survey);
    } else if (event->type == YAML_ALIAS_EVENT) {
        const struct extent *value =
            map_get(&survey->anchors, (const char *)event->data.alias.anchor);

        if (value)
            add_value(survey, value);
    }
}

static int judge(const struct survey *survey, int64_t line, struct error *err)
{
    if (survey->total.levels > BOUND_YAML_DEPTH)
        return error_at(err, line, "more than %d levels of YAML, with aliases expanded",
                        BOUND_YAML_DEPTH);
    if (survey->total.values > BOUND_YAML_VALUES)
        return error_at(err, line, "more than %d values of YAML, with aliases expanded",
                        BOUND_YAML_VALUES);
    if (survey->total.bytes > (int64_t)BOUND_YAML_MB * MEBIBYTE)
        return error_at(err, line, "more than %d MB of YAML, with aliases expanded", BOUND_YAML_MB);
    /* libyaml searches all anchors for each anchor and alias. */
    if (survey->anchor_count > BOUND_YAML_ANCHORS)
        return error_at(err, line, "more than %d YAML anchors", BOUND_YAML_ANCHORS);
    return 0;
}

int yaml_check_bounds(const char *text, size_t length, struct error *err)
{
    struct survey survey = { 0 };
    yaml_parser_t parser;
    yaml_event_t event;
    int result = 0;

    if (length > (size_t)BOUND_YAML_MB * MEBIBYTE)
        return error_set(err, "more than %d MB of YAML", BOUND_YAML_MB);
    if (!yaml_parser_initialize(&parser))
        return error_set(err, "cannot start the YAML parser");
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    while (result == 0 && yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT) {
        take_event(&survey, &event);
        result = judge(&survey, (int64_t)event.start_mark.line + 1, err);
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    arena_free(&survey.arena);
    return result;
}
