# SPDX-License-Identifier: GPL-2.0-only
#
#   make             pmcmod.ko and pmcread; "make module" or "make user" for one
#   make install     all but the module, under DESTDIR and PREFIX (/usr/local)
#   make uninstall   remove that again
#   make install-events   the vendors' event tables, from LINUX_SOURCE (a tarball or a tree)
#   make deb, make rpm    packages, in build/
#   make demo        count two guests in the lab (MACHINE=amd)
#   make check       unit tests, and system tests on the main machines
#   make check-all   the same, on every machine
#   make check-hw    test this very host, as root; DRY_RUN=1 only says what that does
#   make check-packages   install the packages and DKMS's module in a clean root
#   make fuzz        fuzz each parser for ten minutes; FUZZ_SECONDS=, FUZZ_TARGETS=
#   make torture     a random mix in the lab, for 40 minutes (SEED=, MINUTES=)
#   make bench       the cost beside perf's; PARTS=lab, collector, report, growth or host
#   make lint        the linters and compiler checks; "make format" fixes layout
#
# KDIR, ARCH and CROSS_COMPILE mean what they usually do. Objects go to O and
# the two products to DEST. pmcread uses these libraries if they are installed, but for
# those in WITHOUT, as in WITHOUT="libpfm jansson ncurses zstd microhttpd elfutils libiberty".
# WITHOUT=inspect leaves out libbpf, and all code that reads guests' memory, in the module too.

KDIR ?= /lib/modules/$(shell uname -r)/build
O ?= build
DEST ?= .
MACHINE ?= amd
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
DATADIR ?= $(PREFIX)/share
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
# Not under LIBDIR: systemd and udev look in neither lib64 nor lib/TRIPLET.
MODULESLOADDIR ?= $(PREFIX)/lib/modules-load.d
UDEVRULESDIR ?= $(PREFIX)/lib/udev/rules.d
UNITDIR ?= $(PREFIX)/lib/systemd/system
# pmcread looks there, whatever its PREFIX.
EVENTSDIR := /usr/share/pmcread/events
LINUX_SOURCE ?= $(lastword $(shell ls -v /usr/src/linux-source-*.tar.xz 2>/dev/null))

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

VERSION := $(shell cat VERSION)
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes \
	-Wstrict-prototypes -Wvla -Wno-unused-parameter $(if $(WERROR),-Werror)

# $(call optional,NAME,HEADER,LIBRARIES) gives the libraries, if they link.
optional = $(if $(filter $1,$(WITHOUT)),,$(shell echo 'int main(void) { return 0; }' | \
	$(CC) $(CPPFLAGS) $(LDFLAGS) -include $2 -x c -o /dev/null - $3 2>/dev/null && \
	echo $3))
package = $(shell $(PKG_CONFIG) --libs $1 2>/dev/null || echo -l$1)

LIBPFM_LIBS := $(call optional,libpfm,perfmon/pfmlib.h,-lpfm)
JANSSON_LIBS := $(call optional,jansson,jansson.h,$(call package,jansson))
NCURSES_LIBS := $(call optional,ncurses,curses.h,$(call package,ncursesw))
ZSTD_LIBS := $(call optional,zstd,zstd.h,$(call package,libzstd))
ELFUTILS_LIBS := $(call optional,elfutils,elfutils/libdw.h,-ldw -lelf -lz)
LIBIBERTY_LIBS := $(call optional,libiberty,libiberty/demangle.h,-liberty)
LIBBPF_LIBS := $(call optional,inspect,bpf/btf.h,$(call package,libbpf))
FEATURES := $(foreach x,LIBPFM JANSSON NCURSES ZSTD ELFUTILS LIBIBERTY LIBBPF,$(if $($x_LIBS),-DHAVE_$x))
# Only its header is needed here: serve loads the library itself.
MICROHTTPD_LIBS := $(call optional,microhttpd,microhttpd.h,-ldl)
FEATURES += $(if $(MICROHTTPD_LIBS),-DHAVE_MICROHTTPD)

LANGUAGE = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -Iuser \
	-DPMC_VERSION='"$(VERSION)"' $(FEATURES) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libnl-genl-3.0))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
NL_LIBS = $(shell $(PKG_CONFIG) --libs libnl-genl-3.0)
LIB_LIBS = $(NL_LIBS) $(ZSTD_LIBS)
USER_LIBS = $(LIB_LIBS) $(LIBPFM_LIBS) $(JANSSON_LIBS) $(NCURSES_LIBS) \
	$(ELFUTILS_LIBS) $(LIBIBERTY_LIBS) $(LIBBPF_LIBS) -lm
USER_LIBS += -ldl -pthread

objects = $(patsubst %,$(O)/obj/%.o,$(basename $(1)))
LIB_SOURCES := $(wildcard user/lib/*.c)
SONAME := libpmcmod.so.1
USER_SOURCES := $(filter-out $(if $(LIBBPF_LIBS),,user/inspect/%),$(wildcard user/*/*.c))

.PHONY: all module user install install-events uninstall deb rpm have-linux-source have-libnl clean FORCE
.DELETE_ON_ERROR:

all: module user

# Kbuild writes beside the sources, so it gets a tree of links to them. Our O
# must not reach it: there it would mean the kernel's own output directory.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O
KBUILD = $(MAKE) -C $(KDIR) M=$(abspath $(O))/module

module:
	@test -e $(KDIR)/Makefile || { \
		echo "No kernel headers in $(KDIR)."; \
		echo "Install linux-headers-$$(uname -r) (apt) or" \
			"kernel-devel-$$(uname -r) (dnf), or set KDIR."; \
		echo "To try pmcmod without them, run: make demo"; \
		exit 1; } >&2
	@mkdir -p $(O)/module
	@find $(O)/module -type l -delete
	@cp -rs $(addprefix $(CURDIR)/,Kbuild VERSION arch module uapi) $(O)/module/
	+$(KBUILD) modules
	@cmp -s $(O)/module/pmcmod.ko $(DEST)/pmcmod.ko || \
		install -m 644 $(O)/module/pmcmod.ko $(DEST)/

user: $(DEST)/pmcread $(O)/$(SONAME)

# The tests use the one in $(O).
$(sort $(DEST)/pmcread $(O)/pmcread): $(call objects,$(USER_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(call objects,$(LIB_SOURCES)): COMPILE += -fPIC -fno-semantic-interposition

$(O)/$(SONAME): $(call objects,$(LIB_SOURCES)) user/lib/libpmcmod.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) $(LIB_LIBS) \
		-Wl,-soname,$(SONAME),--version-script,$(filter %.map,$^),-z,defs

install: user
	install -D -t "$(DESTDIR)$(BINDIR)" $(DEST)/pmcread
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(O)/$(SONAME)
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libpmcmod.so"
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/pmcmod" user/lib/pmcmod.h user/lib/recording.h
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/pmcmod/uapi" uapi/*.h
	sed 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
		user/lib/libpmcmod.pc.in | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/libpmcmod.pc"
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" packaging/pmcread.1
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man4" packaging/pmcmod.4
	install -D -m 644 packaging/pmcread.bash "$(DESTDIR)$(COMPLETIONDIR)/pmcread"
	install -D -m 644 packaging/modules-load.conf "$(DESTDIR)$(MODULESLOADDIR)/pmcmod.conf"
	install -D -m 644 -t "$(DESTDIR)$(UDEVRULESDIR)" packaging/60-pmcmod.rules
	sed 's|@BINDIR@|$(BINDIR)|' packaging/pmcread-serve.service.in | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(UNITDIR)/pmcread-serve.service"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/pmcread" packaging/monitoring/pmcmod-*
	install -t "$(DESTDIR)$(DATADIR)/pmcread" packaging/monitoring/libvirt-hook
	$(if $(DESTDIR),,-ldconfig)

have-linux-source:
	@test -e "$(LINUX_SOURCE)" || { \
		echo "The event tables come from Linux's source, the newer the better."; \
		echo "Set LINUX_SOURCE to its tarball or its tree, or install linux-source (apt)."; \
		exit 1; } >&2

install-events: have-linux-source
	scripts/extract-events "$(LINUX_SOURCE)" "$(DESTDIR)$(EVENTSDIR)"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/pmcread" \
		$(foreach x,$(SONAME) libpmcmod.so pkgconfig/libpmcmod.pc,"$(DESTDIR)$(LIBDIR)/$x")
	rm -f "$(DESTDIR)$(MANDIR)/man1/pmcread.1" "$(DESTDIR)$(MANDIR)/man4/pmcmod.4" \
		"$(DESTDIR)$(COMPLETIONDIR)/pmcread" "$(DESTDIR)$(MODULESLOADDIR)/pmcmod.conf" \
		"$(DESTDIR)$(UDEVRULESDIR)/60-pmcmod.rules" "$(DESTDIR)$(UNITDIR)/pmcread-serve.service"
	rm -rf "$(DESTDIR)$(INCLUDEDIR)/pmcmod" "$(DESTDIR)$(DATADIR)/pmcread"
	$(if $(DESTDIR),,-ldconfig)

# Both tools write into their tree and beside it, so they get a copy. Our other
# variables must not reach the make that they run.
RELEASE := pmcmod-$(VERSION)
RELEASED := CHANGELOG.md CONTRIBUTING.md COPYING Kbuild Makefile README.md VERSION arch debian \
	dkms.conf docs examples module packaging scripts/extract-events tests/tests.mk \
	tests/fuzz/fuzz.mk uapi user
PACKAGER = env -u MAKEFLAGS -u MAKELEVEL LINUX_SOURCE="$(abspath $(LINUX_SOURCE))"

deb: have-linux-source
	rm -rf $(O)/deb $(O)/*pmc*.deb
	mkdir -p $(O)/deb/$(RELEASE)
	cp -r --parents $(RELEASED) $(O)/deb/$(RELEASE)
	cd $(O)/deb/$(RELEASE) && $(PACKAGER) dpkg-buildpackage -b --no-sign
	cp $(O)/deb/*.deb $(O)/

# Where rpm has installed nothing, not even itself, it cannot tell what is there.
rpm: have-linux-source
	rm -rf $(O)/rpm $(O)/*pmc*.rpm
	mkdir -p $(O)/rpm/SOURCES
	tar -czf $(O)/rpm/SOURCES/$(RELEASE).tar.gz --transform 's|^|$(RELEASE)/|' $(RELEASED)
	$(PACKAGER) rpmbuild -bb --define '_topdir $(abspath $(O))/rpm' \
		$$(rpm --quiet -q rpm || echo --nodeps) packaging/pmcmod.spec
	cp $(O)/rpm/RPMS/*/*.rpm $(O)/

# Changes when a library comes or goes.
$(O)/features: FORCE
	@mkdir -p $(@D)
	@echo '$(FEATURES)' | cmp -s - $@ || echo '$(FEATURES)' >$@

have-libnl:
	@$(PKG_CONFIG) --exists libnl-genl-3.0 || { \
		echo "pmcread needs libnl. Install pkgconf, and" \
			"libnl-genl-3-dev (apt) or libnl3-devel (dnf)."; \
		exit 1; } >&2

$(O)/obj/%.o: %.c Makefile VERSION $(O)/features | have-libnl
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(O)/obj/%.o: %.S Makefile
	@mkdir -p $(@D)
	$(CC) -c -o $@ $<

clean:
	rm -rf $(O) $(DEST)/pmcmod.ko $(DEST)/pmcread

include tests/tests.mk

-include $(shell find $(O)/obj $(O)/unit -name '*.d' 2>/dev/null)
