#include "analyze/replay/replay.h"

#include <math.h>

#include "unit.h"

struct scene {
    struct arena *arena;
    struct thread thread;
    struct model_prices model;
};

/* Each request finds all of the one before in the cache. */
static struct request *add_step(struct scene *scene, int64_t context)
{
    const size_t count = scene->thread.requests.count;
    struct request *request = arena_alloc(scene->arena, sizeof *request);

    *request =
        (struct request){ .seq = (int64_t)count + 1, .model = &scene->model, .context = context };
    if (count > 0)
        request->tokens.cache_read = scene->thread.requests.items[count - 1]->context;
    *ARRAY_PUSH(scene->arena, &scene->thread.requests) = request;
    return request;
}

static void add_call(struct scene *scene, int64_t context, struct operation call)
{
    struct operation *kept = arena_alloc(scene->arena, sizeof *kept);

    *kept = call;
    add_step(scene, context)->calls = kept;
}

static struct outcome play(struct scene *scene, struct policy policy)
{
    struct conversations all = { 0 };
    struct assumptions assumed = assumptions_usual();

    assumed.answer = 1000;
    assumed.prompt = 200;
    assumed.start_up = 10000;
    assumed.call_costs[CALL_READ] = 2000;
    conversations_add(scene->arena, &all, &scene->thread);
    conversations_settle(scene->arena, &all);
    return replay(all.items, &policy, &assumed);
}

/* It reads two files and edits the first. */
static struct scene *worked_example(struct arena *arena)
{
    struct scene *scene = arena_alloc(arena, sizeof *scene);

    scene->arena = arena;
    add_call(scene, 20000,
             (struct operation){ .kind = CALL_READ, .target = "a.c", .tokens = 3000 });
    add_call(scene, 23000,
             (struct operation){ .kind = CALL_READ, .target = "b.c", .tokens = 20000 });
    add_call(scene, 43000, (struct operation){ .kind = CALL_EDIT, .target = "a.c" });
    add_call(scene, 44000, (struct operation){ .kind = CALL_EDIT, .target = "a.c" });
    add_step(scene, 45000);
    return scene;
}

TEST(the_worked_example_without_delegating)
{
    const struct outcome outcome = play(worked_example(arena), policy_never);

    assert_int_equal(llround(outcome_cost(&outcome, 1)), 69250);
    assert_int_equal(llround(outcome.peak), 45000);
    assert_int_equal(outcome.delegations, 0);
}

TEST(the_worked_example_from_4000_tokens)
{
    const struct outcome outcome = play(worked_example(arena), (struct policy){ 4000, UNKNOWN });

    assert_int_equal(llround(outcome.child_cost), 43770);
    assert_int_equal(llround(outcome_cost(&outcome, 1)), 92080);
    assert_int_equal(llround(outcome_cost(&outcome, 0.2)), 57064);
    assert_int_equal(llround(outcome.peak), 28200);
}

TEST(a_file_that_is_edited_later_is_read_again_in_full)
{
    const struct outcome outcome = play(worked_example(arena), (struct policy){ UNKNOWN, 1 });

    /* The start, prompt and answer, the first file and a tenth of the second, and the edits. */
    assert_int_equal(llround(outcome.peak), 20000 + 1200 + 3000 + 2000 + 2000);
}

TEST(a_prompt_ends_a_stretch_of_reading)
{
    struct scene *scene = worked_example(arena);

    scene->thread.requests.items[1]->is_prompted = true;
    assert_int_equal(play(scene, (struct policy){ UNKNOWN, 2 }).delegations, 0);
}

static struct scene *compacting_example(struct arena *arena)
{
    struct scene *scene = arena_alloc(arena, sizeof *scene);

    scene->arena = arena;
    add_call(scene, 100000, (struct operation){ .kind = CALL_SEARCH });
    add_call(scene, 150000, (struct operation){ .kind = CALL_EDIT });
    add_step(scene, 40000);
    *ARRAY_PUSH(arena, &scene->thread.compactions) =
        (struct compaction){ .seq = 3, .tokens_before = 160000 };
    return scene;
}

TEST(a_recorded_compaction_recurs_unless_delegating_averts_it)
{
    const struct policy every_read = { UNKNOWN, 1 };

    assert_int_equal(play(compacting_example(arena), policy_never).compactions, 1);
    assert_int_equal(play(compacting_example(arena), every_read).compactions, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worked_example_without_delegating),
        cmocka_unit_test(the_worked_example_from_4000_tokens),
        cmocka_unit_test(a_file_that_is_edited_later_is_read_again_in_full),
        cmocka_unit_test(a_prompt_ends_a_stretch_of_reading),
        cmocka_unit_test(a_recorded_compaction_recurs_unless_delegating_averts_it),
    };

    return cmocka_run_group_tests_name("replay", tests, NULL, NULL);
}
