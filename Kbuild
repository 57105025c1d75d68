# SPDX-License-Identifier: GPL-2.0-only

pmc-src := $(abspath $(src))

obj-m := pmcmod.o

# Lowest layer first. A folder includes only from those before it.
pmc-layers := core perf inspect sample sideband count session abi
pmc-objects = $(patsubst $(pmc-src)/%.c,%.o,$(sort $(wildcard $(pmc-src)/$1/*.c)))

pmcmod-y := $(foreach layer,$(pmc-layers),$(call pmc-objects,module/$(layer))) module/main.o
pmcmod-$(CONFIG_X86) += $(call pmc-objects,arch/x86)
pmcmod-$(CONFIG_PPC_BOOK3S_64) += $(call pmc-objects,arch/powerpc)

ccflags-y := -I$(pmc-src) -I$(pmc-src)/arch/$(SRCARCH) -I$(obj) \
	-D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt' \
	-DPMC_VERSION='"$(shell cat $(pmc-src)/VERSION)"'

# As in the Makefile: WITHOUT=inspect leaves out all that reads a guest's memory.
ccflags-y += $(if $(filter inspect,$(WITHOUT)),-DPMC_NO_INSPECT)

# Before Linux 5.18.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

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
