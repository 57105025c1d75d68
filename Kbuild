# SPDX-License-Identifier: GPL-2.0-only

pmc-src := $(abspath $(src))

obj-m := pmcmod.o

pmcmod-y := $(addprefix module/, account.o batch.o capture.o claim.o code.o \
	cpu.o crossing.o demand.o device.o engine.o files.o grant.o guest.o hooks.o \
	kvm.o main.o mediation.o netlink.o pace.o path.o place.o power.o probe.o \
	request.o ring.o roster.o sample.o schedule.o selftest.o session.o shared.o \
	shared-read.o side.o target.o timer.o turn.o vm.o wait.o yield.o)

pmcmod-$(CONFIG_X86) += $(addprefix arch/x86/, amd.o claim.o counters.o extra.o \
	intel.o kvm.o mediated.o pebs.o pebs-format.o plan.o pmu.o rivals.o sampler.o \
	shared.o stack.o svm.o vmx.o watchdog.o)

pmcmod-$(CONFIG_PPC_BOOK3S_64) += $(addprefix arch/powerpc/, borrow.o \
	counters.o kvm.o plan.o pmu.o sampler.o stack.o)

ccflags-y := -I$(pmc-src) -I$(pmc-src)/arch/$(SRCARCH) -I$(obj) \
	-D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt' \
	-DPMC_VERSION='"$(shell cat $(pmc-src)/VERSION)"'

# Trial compilations find what this kernel has.
pmc-try := $(pmc-src)/module/compat/try
pmc-compat := $(patsubst %,$(pmc-src)/%/compat,module arch arch/$(SRCARCH))
pmc-needs := $(wildcard $(addsuffix /needs/*.c,$(pmc-compat)))
pmc-trials := $(wildcard $(addsuffix /*.c,$(pmc-compat)))

quiet_cmd_features = PROBE   $@
      cmd_features = $(CONFIG_SHELL) $(pmc-try) "$(pmc-needs)" "$(pmc-trials)" \
	$(CC) $(filter-out -Wp$(comma)-MMD%,$(c_flags)) >$@

$(obj)/features.h: $(pmc-try) $(pmc-needs) $(pmc-trials) \
		$(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,features)

$(addprefix $(obj)/,$(pmcmod-y)): $(obj)/features.h

targets += features.h
