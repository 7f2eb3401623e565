/* The lists that both the man page and the completion need. */
#include "base/text.h"
#include "cli/commands.h"
#include "manual.h"
#include "schema/fact_types.h"

static const char *description_of_check(void)
{
    for (size_t i = 0; i < command_count; i++) {
        if (commands[i].run == command_check)
            return commands[i].description;
    }
    return "";
}

/* Adds a check if the line starts with "name:" or "name SUBJECT:". */
static bool start_check(struct arena *arena, struct check_entries *checks, const char *line)
{
    const size_t name_length = strspn(line, "abcdefghijklmnopqrstuvwxyz-");
    const char *subject = text_skip_space(line + name_length);
    const size_t subject_length = strspn(subject, "ABCDEFGHIJKLMNOPQRSTUVWXYZ[].");

    if (name_length == 0 || subject[subject_length] != ':')
        return false;
    *ARRAY_PUSH(arena, checks) = (struct check_entry){
        .name = arena_strndup(arena, line, name_length),
        .subject = arena_strndup(arena, subject, subject_length),
        .text = text_skip_space(subject + subject_length + 1),
    };
    return true;
}

struct check_entries describe_checks(struct arena *arena)
{
    const struct strings lines = text_split(arena, description_of_check(), '\n');
    struct check_entries checks = { 0 };

    for (size_t i = 0; i < lines.count; i++) {
        if (start_check(arena, &checks, lines.items[i]) || checks.count == 0)
            continue;
        struct check_entry *last = &checks.items[checks.count - 1];

        last->text = arena_printf(arena, "%s\n%s", last->text, lines.items[i]);
    }
    return checks;
}

struct strings describe_fact_types(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < fact_type_count; i++)
        strings_add(arena, &names, fact_types[i].name);
    return names;
}
