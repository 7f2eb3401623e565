# The man page, the completion, and the ways to install. The Makefile includes this.
# The build and `make install` keep to options that macOS and the BSDs have, with GNU make.

VERSION := $(shell sed -n 's/.*define DEBRIEF_VERSION "\(.*\)"/\1/p' base/common.h)
MANUAL_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard tools/manual/*.c)))

.PHONY: install uninstall dist deb test-install

$(BUILD)/manual: $(MANUAL_OBJECTS) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(MANUALS): $(BUILD)/%: packaging/%.in $(BUILD)/manual
	$(BUILD)/manual < $< > $@

install: all
	packaging/install.sh install $(BUILD)

uninstall:
	packaging/install.sh uninstall $(BUILD)

dist:
	@packaging/dist.sh debrief-$(VERSION) $(BUILD)

deb: all
	@INSTALL_DEPS=0 scripts/packages.sh deb
	@packaging/deb.sh $(VERSION) $(BUILD)

test-install:
	@scripts/packages.sh build demo test
	@mkdir -p $(BUILD)
	tests/run.sh $(BUILD) tests/install/*.sh

-include $(MANUAL_OBJECTS:.o=.d)
