PREFIX ?= /usr/local
export PREFIX DESTDIR
PKG_CONFIG ?= pkg-config

# CHECKS=strict makes warnings errors, and CHECKS=sanitize adds ASan and UBSan, each in its own folder.
BUILD ?= build$(addprefix /,$(CHECKS))
CFLAGS ?= $(or $(CFLAGS_$(CHECKS)),-O2 -g)
CFLAGS_strict = -O2 -Werror
CFLAGS_sanitize = -O1 -g1 $(SANITIZERS)

LIBRARIES := sqlite3 jansson libgit2 yaml-0.1 zlib libzstd libxxhash expat libcmark-gfm
WARNINGS = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wcast-qual -Wundef \
	-Wvla -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers \
	$(WARNINGS_$(SYSTEM))
# Constants here are enums, which a recent clang would have cast before each division.
WARNINGS_Darwin := -Wno-enum-float-conversion
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# macOS hides flock and timegm from a POSIX program, and has its own names for a file's times.
SYSTEM := $(shell uname -s)
CPPFLAGS_Darwin := -D_DARWIN_C_SOURCE -Dst_mtim=st_mtimespec -Dst_ctim=st_ctimespec
LDLIBS_Darwin := -liconv

# Expanded on use, so that `make demo` can install pkg-config first.
PREPROCESS = -std=c17 -D_XOPEN_SOURCE=700 $(CPPFLAGS_$(SYSTEM)) -I. -I$(BUILD)/embedded $(CPPFLAGS) \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)
LINK = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm -pthread $(LDLIBS_$(SYSTEM)) $(LDLIBS)

STAGES := base model schema ingest analyze report cli
SOURCES := $(sort $(shell find $(STAGES) -name '*.c'))
DERIVED_SQL := $(sort $(wildcard schema/derived/*.sql))
EMBEDDED_FILES := schema/derived.sql $(wildcard schema/migrations/*.sql) \
	$(shell find $(STAGES) -name '*.css' -o -name '*.yml')
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
BENCH_SOURCES := $(filter-out tests/bench/changes.c,$(sort $(wildcard tests/bench/*.c)))
C_FILES := $(sort $(shell find $(STAGES) tests tools -name '*.[ch]'))
# A hook has no suffix, so a script is also known by its first line.
SCRIPTS = $(sort $(shell find scripts samples tests packaging -name '*.sh') \
	$(shell grep -rlE '^.!/.*[/ ](ba)?sh$$' .ci packaging))
WORKFLOWS := $(wildcard packaging/ci/*github*.yml)

# Last on PATH, so that the programs that come along with a tool hide none of the system's.
TOOLS := $(CURDIR)/build/tools
export PATH := $(PATH):$(TOOLS)/bin

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
LIBRARY_OBJECTS := $(filter-out $(BUILD)/cli/main.o,$(OBJECTS))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
BENCH_OBJECTS := $(BENCH_SOURCES:%.c=$(BUILD)/%.o)
STATISTICS_DRIVERS := $(BUILD)/tests/bench/changes $(BUILD)/tests/conformance/change_points
YEAR_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/year/*.c))
JUNIT_DRIVER := $(BUILD)/tests/conformance/junit_cases
EMBEDDED := $(EMBEDDED_FILES:%=$(BUILD)/embedded/%.inc)
MANUALS := $(BUILD)/debrief.1 $(BUILD)/debrief.bash

.PHONY: all libraries demo test run-tests conformance lint \
	bench bench-statistics format docs prices clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/debrief $(MANUALS)

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) 2>/dev/null || INSTALL_DEPS=0 scripts/packages.sh build

$(BUILD)/debrief: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/libdebrief.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(UNIT_TESTS): %: %.o $(BUILD)/libdebrief.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK) $(shell $(PKG_CONFIG) --libs cmocka)

$(BUILD)/describe: $(BUILD)/tools/describe.o $(BUILD)/libdebrief.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/tests/bench/transcripts: $(BENCH_OBJECTS) $(BUILD)/libdebrief.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/tests/bench/year/year: $(YEAR_OBJECTS) $(BUILD)/libdebrief.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK) \
		-Wl,--wrap=sqlite3_prepare_v2,--wrap=sqlite3_finalize,--wrap=sqlite3_close

$(STATISTICS_DRIVERS) $(JUNIT_DRIVER): %: %.o $(BUILD)/libdebrief.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/%.o: %.c | libraries $(EMBEDDED)
	@mkdir -p $(@D)
	$(CC) $(PREPROCESS) $(WARNINGS) $(CFLAGS) -pthread -MMD -MP -c -o $@ $<

# Files' bytes as a C initialiser, so that the program needs nothing beside it.
EMBED = mkdir -p $(@D) && od -An -v -tu1 $(filter-out schema/derived,$^) | sed 's/[0-9][0-9]*/&,/g' > $@

$(BUILD)/embedded/%.inc: %
	$(EMBED)

$(BUILD)/embedded/schema/derived.sql.inc: $(DERIVED_SQL) schema/derived
	$(EMBED)

include packaging/packaging.mk
include tests/fuzz/fuzz.mk
include tests/portability.mk

demo:
	@scripts/packages.sh build demo
	@$(MAKE) --no-print-directory -s all
	@samples/demo.sh $(BUILD)/debrief $(BUILD)/demo

test:
	@scripts/packages.sh build demo test
	@scripts/tools.sh '$(TOOLS)' actionlint duckdb
	@$(MAKE) --no-print-directory -s run-tests

run-tests: all $(BUILD)/describe $(UNIT_TESTS)
	for program in $(UNIT_TESTS); do $$program || exit 1; done
	tests/run.sh $(BUILD) tests/cli/*.sh

CORPUS ?= ../shared/corpus
conformance: $(BUILD)/debrief $(BUILD)/tests/conformance/change_points $(JUNIT_DRIVER)
	@test -d '$(CORPUS)' || { echo "No corpus at $(CORPUS); name it with CORPUS=DIR" >&2; exit 1; }
	CORPUS='$(abspath $(CORPUS))' tests/run.sh $(BUILD) tests/conformance/*.sh

bench:
	@scripts/packages.sh build demo bench
	@$(MAKE) --no-print-directory -s all $(BUILD)/tests/bench/transcripts
	@tests/bench/import.sh $(BUILD)
	@tests/bench/checkpoints.sh $(BUILD)
	@tests/bench/blame.sh $(BUILD)
	@tests/bench/test_results.sh $(BUILD)
	@tests/bench/hook.sh $(BUILD)
	@tests/bench/scale.sh $(BUILD)
	@for case in tests/bench/growth/*.sh; do $$case $(BUILD) || exit 1; done
	@$(MAKE) --no-print-directory -s bench-statistics

# SEED=N repeats a run.
bench-statistics: $(BUILD)/tests/bench/changes $(BUILD)/tests/bench/year/year
	@for program in $^; do $$program $(SEED) || exit 1; done

lint: $(EMBEDDED) $(BUILD)/debrief.bash
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P "$$(getconf _NPROCESSORS_ONLN)" -I FILE clang-tidy --quiet FILE -- $(PREPROCESS)
	shellcheck --external-sources $(SCRIPTS) $(BUILD)/debrief.bash
ifneq ($(WORKFLOWS),)
	@scripts/tools.sh '$(TOOLS)' actionlint
	if command -v actionlint >/dev/null; then actionlint $(WORKFLOWS); fi
endif

format:
	clang-format -i $(C_FILES)

# The reference of the facts and their JSON Schema are written from schema/fact_types.c, and
# the list of rules from model/rules.c.
docs: $(BUILD)/describe
	$(BUILD)/describe reference > docs/facts.md
	$(BUILD)/describe rules > docs/rules.md
	$(BUILD)/describe schema > schema/event.schema.json

# TABLE=FILE reads a copy of the public price table instead of downloading it.
prices:
	@mkdir -p $(BUILD)
	scripts/prices.sh $(if $(TABLE),'$(TABLE)') > $(BUILD)/prices.sql
	mv $(BUILD)/prices.sql schema/derived/20-prices.sql

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(BENCH_OBJECTS:.o=.d) $(BUILD)/tools/describe.d
-include $(STATISTICS_DRIVERS:=.d) $(JUNIT_DRIVER).d $(YEAR_OBJECTS:.o=.d)
