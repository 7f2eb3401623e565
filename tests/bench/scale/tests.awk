# Prints `count` test runs as events: for each change a targeted run, and then a full one of 500
# tests. One change in eight breaks a test, often in another module, and it stays broken for some
# changes. Needs common.awk.

BEGIN {
    MODULES = 25
    TESTS_PER_MODULE = 20
}

function result(project, module, number,    file, test) {
    file = sprintf("tests/module%d/test_part%d.py", module, number % 4)
    test = module * TESTS_PER_MODULE + number
    printf "{\"id\":\"%s::test_case_%d\",\"file\":\"%s\",", file, number, file
    if (left[project] > 0 && broken[project] == test)
        printf "\"status\":\"failed\",\"error_signature\":\"error %d\",", left[project] % 2
    else
        printf "\"status\":\"%s\",", (test == 7 && chance(0.05) ? "failed" : "passed")
    printf "\"duration_ms\":%d}", 50 + test * 37 % 900
}

function test_run(project, change, scope, file, first, last,    module, number) {
    event("test_run", change "-" scope, project, moment(2 * change / count) + (scope == "full") * 600)
    printf ",\"scope\":\"%s\",\"commit\":\"%08x\",\"branch\":\"main\"", scope, 268435456 + change
    printf ",\"changed_files\":[\"%s\"],\"tests\":[", file
    for (module = first; module <= last; module++) {
        for (number = 0; number < TESTS_PER_MODULE; number++) {
            printf "%s", (module == first && number == 0 ? "" : ",")
            result(project, module, number)
        }
    }
    print "]}"
}

function break_a_test(project, module) {
    if (chance(0.5))
        module = (module * 7 + 3) % MODULES
    broken[project] = module * TESTS_PER_MODULE + between(0, TESTS_PER_MODULE - 1)
    left[project] = between(1, 6)
}

BEGIN {
    for (change = 0; 2 * change < count; change++) {
        project = one_of(PROJECTS)
        module = between(0, MODULES - 1)
        # New files keep coming, as in a project that grows.
        file = sprintf("src/module%d/part%d.py", module, between(0, 3 + change / 100))
        if (--left[project] <= 0 && chance(0.125))
            break_a_test(project, module)
        test_run(project, change, "targeted", file, module, module)
        test_run(project, change, "full", file, 0, MODULES - 1)
    }
}
