# SPDX-License-Identifier: GPL-2.0-only
# The test targets; included by the top Makefile.

.PHONY: workloads

# What the lab puts on a machine's PATH. Static, so that they start quickly.
W := tests/lab/workloads
WORKLOADS := $(addprefix $(O)/workloads/,minivm msr work)

workloads: $(WORKLOADS)

$(O)/workloads/minivm: $(call objects,$W/minivm $W/vm $W/args $W/x86)
$(O)/workloads/work: $(call objects,$W/work $W/args $W/x86)
$(O)/workloads/msr: $(call objects,$W/msr)

$(WORKLOADS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -static -pthread -s -o $@ $^
