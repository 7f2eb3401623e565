# The man page, the completion, and the ways to install. The Makefile includes this.
# The build and `make install` keep to options that macOS and the BSDs have, with GNU make.

VERSION := $(shell sed -n 's/.*define DEBRIEF_VERSION "\(.*\)"/\1/p' base/common.h)
MANUAL_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tools/manual/*.c)))

STATIC := $(BUILD)/debrief-$(VERSION)-linux-$(shell uname -m)

.PHONY: install uninstall dist tarball static deb test-install

$(BUILD)/manual: $(MANUAL_OBJECTS) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(MANUALS): $(BUILD)/%: packaging/%.in $(BUILD)/manual
	$(BUILD)/manual < $< > $@

install: all
	packaging/install.sh install $(BUILD)

uninstall:
	packaging/install.sh uninstall $(BUILD)

# Standard output names the tarball alone, for the scripts that read it.
dist: tarball
ifeq ($(SYSTEM),Linux)
	@$(MAKE) --no-print-directory -s static >&2
endif

tarball:
	@packaging/dist.sh debrief-$(VERSION) $(BUILD)

static: $(STATIC)
	@echo $<

# Debian has no static Kerberos, and its libgit2 does not declare libssh2's need of libcrypto.
# debrief opens no remote, so the one function that needs Kerberos is left out.
STATIC_LINK = $(shell $(PKG_CONFIG) --static --libs $(LIBRARIES) libcrypto) -lm -pthread $(LDLIBS) \
	-Wl,--wrap=git_http_auth_negotiate,--defsym=__wrap_git_http_auth_negotiate=abort

# glibc's iconv loads modules that a bare system lacks, so GNU libiconv stands in for it.
LIBICONV ?= build/tools/lib/libiconv.a
AS_ICONV := $(foreach name,iconv iconv_open iconv_close,-u lib$(name) -Wl,--defsym=$(name)=lib$(name))

build/tools/lib/libiconv.a:
	@scripts/tools.sh '$(TOOLS)' libiconv.a

$(STATIC): $(OBJECTS) $(LIBICONV)
	$(CC) $(CFLAGS) $(LDFLAGS) -static-pie -s -Wl,--gc-sections $(AS_ICONV) -o $@ $^ \
		-Wl,--start-group $(STATIC_LINK) -Wl,--end-group

deb: all
	@INSTALL_DEPS=0 scripts/packages.sh deb
	@packaging/deb.sh $(VERSION) $(BUILD)

test-install: $(LIBICONV)
	@scripts/packages.sh build demo test
	@mkdir -p $(BUILD)
	tests/run.sh $(BUILD) tests/install/*.sh

-include $(MANUAL_OBJECTS:.o=.d)
