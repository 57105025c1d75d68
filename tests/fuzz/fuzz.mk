# SPDX-License-Identifier: GPL-2.0-only
# The fuzzers; included by tests/tests.mk.

.PHONY: fuzz fuzzers fuzz-replays

FUZZERS := recording ring pebs events cmdline symbols guest
FUZZ_TARGETS ?= $(FUZZERS)
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

FUZZED := tests/fuzz/fuzz.c arch/x86/pebs-format.c $(filter-out user/cmd/main.c,$(USER_SOURCES))
FUZZ_FLAGS := -O1 -g $(UNIT_FLAGS) -fsanitize=fuzzer-no-link

$(O)/fuzz/obj/%.o: %.c Makefile VERSION $(O)/features
	@mkdir -p $(@D)
	$(FUZZ_CC) $(LANGUAGE) $(CPPFLAGS) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

# Their comparisons are many, and no guide to an input.
$(addprefix $(O)/fuzz/obj/,tests/fuzz/mutator.o user/lib/crc.o user/util/nearest.o): \
	FUZZ_FLAGS := -O2 -g $(UNIT_FLAGS)
# glibc's obstack.h aligns a pointer by adding to NULL.
$(O)/fuzz/obj/user/symbol/symtab.o: FUZZ_FLAGS += -fno-sanitize=pointer-overflow

$(O)/fuzz/recording: $(O)/fuzz/obj/tests/fuzz/mutator.o
$(O)/fuzz/guest: $(O)/fuzz/obj/tests/unit/support/linux-guest.o
$(O)/fuzz-replay/guest: $(O)/unit/tests/unit/support/linux-guest.o

$(FUZZERS:%=$(O)/fuzz/%): $(O)/fuzz/%: $(O)/fuzz/obj/tests/fuzz/%.o $(FUZZED:%.c=$(O)/fuzz/obj/%.o)
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(USER_LIBS)

# A seed with all that exports show, and with mappings of files that are there.
$(O)/fuzz/scene.data: $(O)/tools/scene
	@mkdir -p $(@D)
	rm -f $@ && $< $@

fuzzers: $(FUZZ_TARGETS:%=$(O)/fuzz/%) $(O)/fuzz/scene.data

fuzz:
	@scripts/install-packages user fuzz
	@$(MAKE) -s fuzzers
	@tests/fuzz/run $(abspath $(O))/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# The same targets for "make check", from the unit tests' objects.
FUZZ_REPLAYS := $(FUZZERS:%=$(O)/fuzz-replay/%)

$(FUZZ_REPLAYS): $(O)/fuzz-replay/%: $(O)/unit/tests/fuzz/%.o $(O)/unit/tests/fuzz/replay.o \
		$(FUZZED:%.c=$(O)/unit/%.o)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(UNIT_FLAGS) -o $@ $^ $(USER_LIBS)

fuzz-replays: $(FUZZ_REPLAYS)
test-programs: fuzz-replays

-include $(shell find $(O)/fuzz/obj -name '*.d' 2>/dev/null)
