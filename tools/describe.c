/* Writes docs/facts.md or the events' JSON Schema from the description of the fact types. */
#include "base/member.h"
#include "base/text.h"
#include "model/rules.h"
#include "schema/fact_types.h"

static const char introduction[] =
    "# Facts\n\n"
    "<!-- Written by `make docs` from schema/fact_types.c. -->\n\n"
    "Each type of fact is an [event](inputs/events.md) and a view of the same name for "
    "`debrief sql`.\nAbsent or null means not recorded: never 0, false or empty.\n\n"
    "In a view, a flag is 1 or 0, a list is JSON text, and each time has a twin in milliseconds "
    "(`time_ms`).\n`observed` is when the fact was last seen to hold. Quote the names that SQL "
    "reserves, as in\n`SELECT \"order\" FROM \"commit\"`. The views are public; the tables behind "
    "them are not.\n\n"
    "## Every type\n\n"
    "In an event, the last two are written `\"source\": {\"file\": …, \"line\": …}`.\n";

struct kind_names {
    const char *prose;
    const char *json_type; /* NULL for any */
};

static const struct kind_names kind_names[] = {
    [FIELD_TEXT] = { "text", "string" },      [FIELD_NAME] = { "text", "string" },
    [FIELD_WORD] = { "word", "string" },      [FIELD_COUNT] = { "count", "integer" },
    [FIELD_TOKENS] = { "tokens", "integer" }, [FIELD_INTEGER] = { "integer", "integer" },
    [FIELD_REAL] = { "number", "number" },    [FIELD_FLAG] = { "flag", "boolean" },
    [FIELD_TIME] = { "time", "string" },      [FIELD_SCALAR] = { "any", NULL },
    [FIELD_LATCH] = { "flag", "boolean" },    [FIELD_LIST] = { "list", "array" },
};

static void print_field(const char *prefix, const struct field *field)
{
    printf("| `%s%s` | %s | %s", prefix, field->name, kind_names[field->kind].prose,
           field->meaning);
    for (const char *const *word = field->words; word && *word; word++)
        printf("%s`%s`", word == field->words ? ": " : ", ", *word);
    if (field->item_view)
        printf("; the view `%s` has a row for each", field->item_view);
    puts(" |");
}

static void print_fields(struct arena *arena, const struct fact_type *type, size_t from, size_t to)
{
    puts("\n| field | kind | meaning |\n|---|---|---|");
    for (size_t i = from; i < to; i++) {
        const struct field *field = fact_field(type, i);

        print_field("", field);
        for (const struct field *member = field->members; member && member->name; member++)
            print_field(arena_printf(arena, "%s[].", field->name), member);
    }
}

static void print_reference(struct arena *arena)
{
    fputs(introduction, stdout);
    print_fields(arena, &fact_types[0], 0, FACT_COMMON_FIELDS);
    for (size_t i = 0; i < fact_type_count; i++) {
        const struct fact_type *type = &fact_types[i];

        printf("\n## `%s`\n\nOne is %s.%s\n", type->name, type->meaning,
               type->spans_projects ? " Its ids are unique across projects." : "");
        print_fields(arena, type, FACT_COMMON_FIELDS, fact_field_count(type));
    }
}

static void add_property(json_t *properties, const char *name, const struct field *field);

static json_t *items_schema(const struct field *members)
{
    json_t *items = json_pack("{s:s}", "type", members ? "object" : "string");
    json_t *properties = members ? member_add_object(items, "properties") : NULL;

    for (; members && members->name; members++)
        add_property(properties, members->name, members);
    return items;
}

static void add_property(json_t *properties, const char *name, const struct field *field)
{
    const char *json_type = kind_names[field->kind].json_type;
    json_t *property = member_add_object(properties, name);

    member_set_text(property, "description", field->meaning);
    if (field->words) {
        json_t *words = member_add_array(property, "enum");

        for (const char *const *word = field->words; *word; word++)
            json_array_append_new(words, json_string(*word));
        json_array_append_new(words, json_null());
    } else if (json_type) {
        json_object_set_new(property, "type", json_pack("[s,s]", json_type, "null"));
    }
    if (field->kind == FIELD_COUNT || field->kind == FIELD_TOKENS)
        member_set_integer(property, "minimum", 0);
    if (field->kind == FIELD_TIME)
        member_set_text(property, "format", "date-time");
    if (field->kind == FIELD_LIST)
        json_object_set_new(property, "items", items_schema(field->members));
}

static void add_common_properties(json_t *properties)
{
    static const struct field observed = { "observed", FIELD_TIME, "written by `debrief export`" };
    const struct fact_type *any = &fact_types[0];

    for (size_t i = 0; i < FACT_SOURCE_FILE; i++)
        add_property(properties, fact_field(any, i)->name, fact_field(any, i));
    member_set_text(member(properties, "id"), "type", "string");
    json_t *source = member_add_object(member_add_object(properties, "source"), "properties");

    add_property(source, "file", fact_field(any, FACT_SOURCE_FILE));
    add_property(source, "line", fact_field(any, FACT_SOURCE_LINE));
    add_property(properties, observed.name, &observed);
    member_set_text(member_add_object(properties, "observed_earlier"), "type", "object");
}

static json_t *type_schema(const struct fact_type *type)
{
    json_t *schema = json_pack("{s:s,s:{s:{s:s}}}", "description", type->meaning, "properties",
                               "type", "const", type->name);

    for (size_t i = 0; i < type->own_field_count; i++)
        add_property(member(schema, "properties"), type->fields[i].name, &type->fields[i]);
    return schema;
}

static void print_schema(void)
{
    json_t *schema = json_pack("{s:s,s:s,s:s,s:[s,s]}", "$schema",
                               "https://json-schema.org/draft/2020-12/schema", "title",
                               "A debrief event", "type", "object", "required", "type", "id");

    add_common_properties(member_add_object(schema, "properties"));
    json_t *types = member_add_array(schema, "oneOf");

    for (size_t i = 0; i < fact_type_count; i++)
        json_array_append_new(types, type_schema(&fact_types[i]));
    json_dumpf(schema, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(schema);
}

static void print_rules(void)
{
    puts("# Rules\n\n<!-- Written by `make docs` from model/rules.c. -->\n\n"
         "Each finding has a rule. `debrief help RULE` prints its row.");
    for (size_t i = 0; i < rule_count; i++) {
        const struct rule *rule = &rule_table[i];

        if (i == 0 || !text_equal(rule->analyzer, rule_table[i - 1].analyzer))
            printf("\n## [%s](analyzers/%s.md)\n\n| rule | severity | finds |\n|---|---|---|\n",
                   rule->analyzer, rule->analyzer);
        printf("| `%s` | %s | %s |\n", rule->id, severity_name(rule->severity), rule->help);
    }
}

int main(int argc, char **argv)
{
    struct arena arena = { 0 };
    const char *wanted = argc == 2 ? argv[1] : NULL;

    if (text_equal(wanted, "reference")) {
        print_reference(&arena);
    } else if (text_equal(wanted, "schema")) {
        print_schema();
    } else if (text_equal(wanted, "rules")) {
        print_rules();
    } else {
        fputs("usage: describe reference|schema|rules\n", stderr);
        return EXIT_FAILURE;
    }
    arena_free(&arena);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
