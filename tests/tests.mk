# SPDX-License-Identifier: GPL-2.0-only
# The targets for testing; included by the top Makefile.

.PHONY: workloads least test-programs demo bench check check-all check-hw check-packages lint \
	format print-flags torture

# What the lab puts on a machine's PATH. Static ones start much sooner there.
W := tests/lab/workloads
ISA := $(if $(filter powerpc%,$(shell $(CC) -dumpmachine 2>/dev/null)),ppc,x86)
STATIC_TOOLS := $(addprefix $(O)/workloads/,churn kexec load minivm msr uart work)
T := tests/system/tools
CLIENT_SOURCES := $T/audit $T/support $(LIB_SOURCES) $W/args $W/$(ISA)

LINKED_TOOLS := $(addprefix $(O)/workloads/,abi-test torture $(if $(filter ppc,$(ISA)),mmcr-test))

workloads: $(STATIC_TOOLS) $(LINKED_TOOLS) $(addprefix $(O)/workloads/,shares shares-other shares.debug shares-bare stacks)

# For profiles: position-independent, and with symbols.
$(O)/workloads/shares $(O)/workloads/shares-other: $W/shares.c $W/work.h $(call objects,$W/args)
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -D_GNU_SOURCE -O1 -g -fno-omit-frame-pointer $(if $(filter %-other,$@),-DOTHER) \
		-o $@ $(filter-out %.h,$^)

$(O)/workloads/shares.debug: $(O)/workloads/shares-other
	$(CROSS_COMPILE)objcopy --only-keep-debug $< $@

$(O)/workloads/shares-bare: $(O)/workloads/shares-other $(O)/workloads/shares.debug
	$(CROSS_COMPILE)objcopy --strip-all --add-gnu-debuglink $(lastword $^) $< $@

$(O)/workloads/stacks: $W/stacks.c $W/work.h $(call objects,$W/args)
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -O2 -fomit-frame-pointer -pthread -o $@ $(filter-out %.h,$^)

$(O)/workloads/churn: $(call objects,$W/churn $W/args)
$(O)/workloads/kexec: $(call objects,tests/system/tools/kexec)
$(O)/workloads/load: $(call objects,tests/bench/load $W/registers $W/vm $W/vm-$(ISA) $W/args $W/$(ISA))
$(O)/workloads/minivm: $(call objects,$W/minivm $W/vm $W/vm-$(ISA) $W/args $W/$(ISA))
$(O)/workloads/msr: $(call objects,$W/msr $W/registers)
$(O)/workloads/uart: $(call objects,$W/uart)
$(O)/workloads/work: $(call objects,$W/work $W/args $W/$(ISA))

$(STATIC_TOOLS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -static -pthread -s -o $@ $^ -lm

$(O)/workloads/abi-test: $(call objects,$(wildcard $T/abi-*.c) $(CLIENT_SOURCES))
$(O)/workloads/torture: $(call objects,$(wildcard $T/torture-*.c) $(CLIENT_SOURCES))
$(O)/workloads/mmcr-test: $(call objects,tests/system/tools/mmcr-test $(LIB_SOURCES))

$(LINKED_TOOLS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -s -o $@ $^ $(LIB_LIBS)

# The unit tests, with the module's pure logic over stand-ins for its headers.
UNIT_SOURCES := $(wildcard tests/unit/*/*.c arch/*/counter-assign.c) \
	module/sample/period.c module/core/counter-assign.c module/core/multiplex.c \
	arch/x86/pebs-format.c arch/powerpc/generations.c \
	$(filter-out user/cmd/main.c,$(USER_SOURCES))
UNIT_FLAGS := -Itests/unit/support/kernel -fsanitize=address,undefined \
	-fno-sanitize-recover=all

$(O)/unit/%.o: %.c Makefile VERSION $(O)/features
	@mkdir -p $(@D)
	$(COMPILE) $(UNIT_FLAGS) -c -o $@ $<

$(O)/unit-tests: $(UNIT_SOURCES:%.c=$(O)/unit/%.o)
	$(CC) $(CFLAGS) $(UNIT_FLAGS) -o $@ $^ $(USER_LIBS) \
		$$($(PKG_CONFIG) --libs check)

# Programs that make up recordings.
GENERATORS := $(addprefix $(O)/tools/,crowd many-samples scene script)

$(GENERATORS): $(O)/tools/%: $(call objects,tests/gen/% tests/gen/recorder \
		$(filter-out user/cmd/main.c,$(USER_SOURCES)))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

# These make up the streams of large hosts.
$(O)/fleet $(O)/neighbours: $(O)/%: $(call objects,tests/gen/% tests/gen/host-stream $(LIB_SOURCES) \
		$(wildcard user/events/*.c user/util/*.c) user/count/vm-memory \
		$(addprefix user/stream/,elf-id header info record-buffer topology))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

test-programs: $(O)/fleet $(O)/neighbours

# pmcread over a stand-in for the module.
$(O)/tools/stand-in: $(call objects,$(addprefix tests/bench/,stand-in sampled-host host-of-vms) \
		$(filter-out user/lib/netlink.c user/lib/session.c,$(USER_SOURCES)))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

test-programs: $(O)/tools/stand-in

# A locale with a decimal comma.
$(O)/locale.tar:
	@mkdir -p $(O)/locale
	localedef -i fr_FR -f UTF-8 $(O)/locale/fr_FR.utf8
	tar -cf $@ -C $(O)/locale .

# pmcread with libc and libnl alone, as a small host builds it.
least:
	@mkdir -p $(O)/least
	+$(MAKE) O=$(O)/least DEST=$(O)/least CFLAGS=-O0 \
		WITHOUT="libpfm jansson ncurses zstd microhttpd elfutils libiberty inspect" user

# A staged installation, and the examples built against nothing but that.
STAGE := $(abspath $(O))/installed
$(O)/installed.tar: examples/samples.c examples/no-library.c $(O)/pmcread $(O)/$(SONAME) user/lib/libpmcmod.pc.in \
		$(wildcard packaging/* packaging/*/*)
	@rm -rf $(STAGE)
	+$(MAKE) O=$(O) DEST=$(O) DESTDIR=$(STAGE) PREFIX=/usr install
	$(CC) $(WARNINGS) -Werror -o $(STAGE)/samples $< $$(PKG_CONFIG_SYSROOT_DIR=$(STAGE) \
		PKG_CONFIG_LIBDIR=$(STAGE)/usr/lib/pkgconfig $(PKG_CONFIG) --cflags --libs libpmcmod)
	$(CC) $(WARNINGS) -Werror -I$(STAGE)/usr/include/pmcmod -o $(STAGE)/no-library \
		examples/no-library.c
	tar -cf $@ -C $(STAGE) samples no-library usr/lib usr/share/pmcread

test-programs: $(O)/unit-tests $(O)/locale.tar $(O)/installed.tar least $(GENERATORS)

include tests/fuzz/fuzz.mk

demo:
	@tests/lab/demo $(MACHINE)

check check-all:
	@echo "The tests take about $(if $(filter check,$@),20,150) minutes."
	@tests/lab/prepare power test
	@$(MAKE) -s -j"$$(nproc)" test-programs
	@O=$(O) tests/run $(@:check-%=%)

# MINUTES is for x86; POWER8 gets a third of that. A SEED repeats an earlier run.
torture:
	@tests/lab/prepare power test
	@$(MAKE) -s -j"$$(nproc)" $(O)/locale.tar $(O)/installed.tar
	@O=$(O) tests/run torture "$(SEED)" "$(MINUTES)"

check-packages:
	@echo "The test takes about 15 minutes."
	@tests/lab/prepare packages
	@tests/run packages

# On this very host, as root. With DRY_RUN=1, it only says what it would do.
HW_PATH := $(abspath $(DEST) $(O)/workloads tests/lib tests/system $(wildcard tests/system/cases/*))

check-hw: $(if $(DRY_RUN),,all $(addprefix $(O)/workloads/,minivm work))
	@PATH="$$(printf '%s:' $(HW_PATH))$$PATH:/usr/sbin:/sbin" \
		tests/system/hw-main.sh $(if $(DRY_RUN),--dry-run) $(DEST)/pmcmod.ko

bench:
	@scripts/install-packages user test bench
	@$(MAKE) -s -j"$$(nproc)" $(O)/pmcread $(O)/workloads/load $(GENERATORS) \
		$(O)/tools/stand-in $(O)/fleet
	@O=$(O) tests/bench/run $(PARTS)

lint:
	@scripts/install-packages user lab power test lint
	@O=$(O) scripts/lint

format:
	@scripts/lint --format

print-flags:
	@echo $(LANGUAGE) $(WARNINGS)
