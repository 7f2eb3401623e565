# The fuzz targets, linked with libFuzzer for `make fuzz` and with replay.c for the tests.
FUZZ_NAMES := $(sort $(basename $(notdir $(wildcard tests/fuzz/targets/*.c))))
FUZZ_SHARED := $(BUILD)/tests/fuzz/fuzz.o $(BUILD)/tests/fuzz/importing.o
FUZZ_OBJECTS := $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/targets/%.o) $(FUZZ_SHARED) \
	$(BUILD)/tests/fuzz/mutate.o $(BUILD)/tests/fuzz/replay.o
FUZZERS := $(FUZZ_NAMES:%=$(BUILD)/fuzzers/%)
REPLAYERS := $(FUZZ_NAMES:%=$(BUILD)/replayers/%)
FUZZ_RUNS := $(addprefix fuzz-,$(or $(ONLY),$(FUZZ_NAMES)))
FUZZ_CC ?= clang
SECONDS := 300

.PHONY: fuzz replay $(FUZZ_NAMES:%=fuzz-%)

$(FUZZERS): $(BUILD)/fuzzers/%: $(BUILD)/tests/fuzz/targets/%.o $(FUZZ_SHARED) \
	$(BUILD)/tests/fuzz/mutate.o $(BUILD)/libdebrief.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LINK)

$(REPLAYERS): $(BUILD)/replayers/%: $(BUILD)/tests/fuzz/targets/%.o $(FUZZ_SHARED) \
	$(BUILD)/tests/fuzz/replay.o $(BUILD)/libdebrief.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

fuzz:
	@scripts/packages.sh build fuzz
	@$(MAKE) --no-print-directory -s BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' \
		CFLAGS='-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZ_RUNS)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(BUILD)/fuzzers/%
	@tests/fuzz/fuzz.sh $(BUILD) $* $(SECONDS)

run-tests: replay
replay: $(REPLAYERS)
	@tests/fuzz/replay.sh $(REPLAYERS)

-include $(FUZZ_OBJECTS:.o=.d)
