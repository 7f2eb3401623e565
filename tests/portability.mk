# Checks against what this system lacks: macOS, and newer libraries. The Makefile includes this.

.PHONY: check-macos test-newest

# zig is here for its clang and its copy of Apple's headers. The other libraries' headers are this
# system's, and come last, so that none stands in for one of Apple's.
check-macos: SYSTEM := Darwin
check-macos: export PATH := $(PATH):$(TOOLS)/macos/bin
check-macos: $(EMBEDDED) | libraries
	@scripts/tools.sh '$(TOOLS)/macos' zig
	@scripts/check-macos.sh '$(SOURCES) $(wildcard tools/manual/*.c)' $(PREPROCESS) $(WARNINGS) \
		-idirafter "$$($(PKG_CONFIG) --variable=includedir sqlite3)"

# The folder 'only' keeps the headers and programs that come along from hiding the system's.
NEWEST := $(TOOLS)/newest
# Searched first, because the tests of faults know the system's SQLite by the calls that it makes.
SYSTEM_LIBRARIES = $(shell $(PKG_CONFIG) --variable=libdir sqlite3)
TESTS ?= tests/cli/*.sh

$(NEWEST)/only:
	micromamba create -q -y -p '$(NEWEST)' -c conda-forge libgit2=1.9 gnuplot=6
	mkdir $@
	cd $@ && ln -s ../include/git2 ../include/git2.h ../lib/libgit2.so ../bin/gnuplot .

test-newest: $(NEWEST)/only
	@scripts/packages.sh build demo test
	@$(MAKE) --no-print-directory -s BUILD=build/newest CPPFLAGS='-isystem $<' \
		LDFLAGS='-L$< -Wl,-rpath-link,$(NEWEST)/lib,-rpath,$(SYSTEM_LIBRARIES):$(NEWEST)/lib' \
		all build/newest/describe
	ldd build/newest/debrief | grep -F libgit2.so.1.9
	$</gnuplot --version
	PATH='$<':$$PATH tests/run.sh build/newest $(TESTS)
