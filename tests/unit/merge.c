#include "schema/fact.h"

#include "base/member.h"
#include "base/text.h"
#include "schema/event.h"
#include "unit.h"

enum {
    TRIALS_PER_TYPE = 60,
    OBSERVATIONS = 5,
    ORDERS = 6
};

/* Its own generator, so that a failure is the same on every system. */
static size_t pick(size_t choices)
{
    static uint64_t seed = 20260309;

    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (size_t)(seed >> 33U) % choices;
}

static const char *pick_word(const char *const *words)
{
    size_t count = 1;

    while (words[count])
        count++;
    return words[pick(count)];
}

/* Here and below the choices are few, so that ties are common. */
static json_t *random_time(void)
{
    return json_sprintf("2026-03-0%zuT02:00:00Z", 1 + pick(3));
}

static json_t *random_value(const struct field *field);

static json_t *random_item(const struct field *members, size_t number)
{
    json_t *item = json_pack("{s:o}", "id", json_sprintf("item-%zu", number));

    for (; members->name; members++) {
        if (!text_equal(members->name, "id") && pick(2))
            json_object_set_new(item, members->name, random_value(members));
    }
    return item;
}

static json_t *random_list(const struct field *field)
{
    json_t *list = json_array();

    for (size_t i = 0; i < 3; i++) {
        if (pick(2))
            json_array_append_new(list, field->members ? random_item(field->members, i)
                                                       : json_sprintf("file-%zu", i));
    }
    return list;
}

static json_t *random_value(const struct field *field)
{
    static const char *const words[] = { "completed", "failed",  "running",
                                         "pending",   "unknown", NULL };

    switch (field->kind) {
    case FIELD_TEXT:
    case FIELD_NAME:
    case FIELD_WORD:
        return json_string(pick_word(field->words ? field->words : words));
    case FIELD_REAL:
        return json_real((double)pick(4) / 3);
    case FIELD_FLAG:
    case FIELD_LATCH:

        return json_boolean(pick(2));
    case FIELD_TIME:
        return random_time();
    case FIELD_LIST:
        return random_list(field);
    default:
        return json_integer((json_int_t)pick(3));
    }
}

/* Takes over the reference. */
static struct fact fact_from(struct arena *arena, json_t *event)
{
    struct field_reader reader = { .arena = arena };
    struct fact fact;
    struct error err;

    assert_int_equal(
        event_to_fact(&reader, fact_type_find(member_text(event, "type")), event, &fact, &err), 0);
    assert_int_equal(reader.ignored.count, 0);
    for (size_t i = 0; i < fact_field_count(fact.type); i++) {
        if (fact.values[i].is_known && field_form(fact_field(fact.type, i)) == VALUE_TEXT)
            fact.values[i].text = arena_strdup(arena, fact.values[i].text);
    }
    json_decref(event);
    return fact;
}

static struct fact read_event(struct arena *arena, const char *text)
{
    return fact_from(arena, json_loads(text, 0, NULL));
}

static const char *written(struct arena *arena, const struct fact *fact)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    event_write(out, fact);
    fclose(out);
    const char *copy = arena_strdup(arena, text);

    free(text);
    return copy;
}

static struct fact random_observation(struct arena *arena, const struct fact_type *type)
{
    json_t *event =
        json_pack("{s:s,s:s,s:o}", "type", type->name, "id", "x", "observed", random_time());

    if (pick(2)) {
        json_object_set_new(event, "time", random_time());
        member_set_text(event, "time_basis", pick_word(time_bases));
    }
    if (pick(2)) {
        json_t *source = member_add_object(event, "source");

        member_set_text(source, "file", pick(2) ? "9.log" : "10.log");
        member_set_integer(source, "line", pick(3) ? (int64_t)pick(3) : UNKNOWN);
    }
    for (size_t i = 0; i < type->own_field_count; i++) {
        if (pick(2))
            json_object_set_new(event, type->fields[i].name, random_value(&type->fields[i]));
    }
    return fact_from(arena, event);
}

/* Draws with repeats until each has been drawn. It may pass through an export at any step. */
static struct fact merge_at_random(struct arena *arena, const struct fact *observations)
{
    const size_t first = pick(OBSERVATIONS);
    struct fact merged = observations[first];

    for (unsigned drawn = 1U << first; drawn != (1U << (unsigned)OBSERVATIONS) - 1;) {
        const size_t next = pick(OBSERVATIONS);

        fact_merge(&merged, &observations[next], arena);
        drawn |= 1U << next;
        if (pick(3) == 0)
            merged = read_event(arena, written(arena, &merged));
    }
    return merged;
}

static void check_one_fact(struct arena *arena, const struct fact_type *type)
{
    struct fact observations[OBSERVATIONS];

    for (size_t i = 0; i < OBSERVATIONS; i++)
        observations[i] = random_observation(arena, type);
    struct fact expected = observations[0];

    for (size_t i = 1; i < OBSERVATIONS; i++)
        fact_merge(&expected, &observations[i], arena);
    for (size_t i = 0; i < OBSERVATIONS; i++)
        assert_false(fact_merge(&expected, &observations[i], arena));
    for (size_t i = 0; i < ORDERS; i++) {
        const struct fact merged = merge_at_random(arena, observations);

        assert_string_equal(written(arena, &merged), written(arena, &expected));
    }
}

TEST(order_repetition_and_export_change_nothing)
{
    for (size_t i = 0; i < fact_type_count * TRIALS_PER_TYPE; i++) {
        check_one_fact(arena, &fact_types[i % fact_type_count]);
        arena_reset(arena);
    }
}

/* Two observations of one fact, each given as JSON members. */
static struct fact merge_two(struct arena *arena, const char *type, const char *earlier,
                             const char *later)
{
    const char *start = arena_printf(arena, "{\"type\":\"%s\",\"id\":\"x\",\"observed\":", type);
    struct fact fact =
        read_event(arena, arena_printf(arena, "%s\"2026-03-01\",%s}", start, earlier));
    const struct fact other =
        read_event(arena, arena_printf(arena, "%s\"2026-03-02\",%s}", start, later));

    fact_merge(&fact, &other, arena);
    return fact;
}

TEST(the_later_value_wins_but_erases_nothing)
{
    const struct fact run =
        merge_two(arena, "run", "\"turns\":9,\"turn_limit\":20,\"outcome\":\"success\"",
                  "\"turns\":4,\"turn_limit\":null,\"outcome\":\"unknown\"");

    assert_int_equal(fact_integer(&run, "turns"), 4);
    assert_int_equal(fact_integer(&run, "turn_limit"), 20);
    assert_string_equal(fact_text(&run, "outcome"), "success");
}

TEST(tokens_keep_the_largest_and_lists_the_union)
{
    const struct fact request =
        merge_two(arena, "request", "\"output_tokens\":90", "\"output_tokens\":1");
    const struct fact commit =
        merge_two(arena, "commit", "\"files\":[\"c\",\"a\"]", "\"files\":[\"b\",\"a\"]");

    assert_int_equal(fact_integer(&request, "output_tokens"), 90);
    assert_string_equal(fact_text(&commit, "files"), "[\"a\",\"b\",\"c\"]");
}

TEST(a_better_time_basis_beats_a_later_observation)
{
    const struct fact run =
        merge_two(arena, "run", "\"time\":\"2026-02-02\",\"time_basis\":\"commit\"",
                  "\"time\":\"2026-01-01\",\"time_basis\":\"mtime\"");

    assert_string_equal(timestamp_date(arena, fact_integer(&run, "time"), ZONE_UTC), "2026-02-02");
    assert_string_equal(fact_text(&run, "time_basis"), "commit");
}

TEST(a_marked_ending_beats_a_later_one)
{
    static const char hit[] =
        "\"limit_hit\":true,\"hit_basis\":\"marker\",\"outcome\":\"max_turns\"";
    const struct fact inferred =
        merge_two(arena, "run", hit,
                  "\"limit_hit\":false,\"hit_basis\":\"inferred\",\"outcome\":\"success\"");
    const struct fact woken = merge_two(
        arena, "run", hit, "\"limit_hit\":false,\"hit_basis\":\"marker\",\"outcome\":\"success\"");
    const struct fact no_hit = merge_two(
        arena, "run", "\"limit_hit\":false,\"hit_basis\":\"marker\",\"outcome\":\"error\"",
        "\"limit_hit\":true,\"hit_basis\":\"inferred\",\"outcome\":\"max_turns\"");

    assert_int_equal(fact_integer(&inferred, "limit_hit"), true);
    assert_string_equal(fact_text(&inferred, "hit_basis"), "marker");
    assert_string_equal(fact_text(&inferred, "outcome"), "max_turns");
    assert_string_equal(fact_text(&woken, "outcome"), "max_turns");
    assert_int_equal(fact_integer(&no_hit, "limit_hit"), false);
    assert_string_equal(fact_text(&no_hit, "outcome"), "error");
}

TEST(a_marker_without_an_outcome_erases_none)
{
    const struct fact run = merge_two(arena, "run", "\"outcome\":\"timeout\"",
                                      "\"limit_hit\":false,\"hit_basis\":\"marker\"");

    assert_string_equal(fact_text(&run, "outcome"), "timeout");
    assert_string_equal(fact_text(&run, "outcome_basis"), "inferred");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_repetition_and_export_change_nothing),
        cmocka_unit_test(the_later_value_wins_but_erases_nothing),
        cmocka_unit_test(tokens_keep_the_largest_and_lists_the_union),
        cmocka_unit_test(a_better_time_basis_beats_a_later_observation),
        cmocka_unit_test(a_marked_ending_beats_a_later_one),
        cmocka_unit_test(a_marker_without_an_outcome_erases_none),
    };

    return cmocka_run_group_tests_name("merge", tests, NULL, NULL);
}
