# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The checking kernels, debug and kcsan: Debian's source of Linux 6.1, built with
# debug/common.config and the one of their name.

unpack_debug_source()
{
	local name=linux-source-6.1

	apt_open deb:bookworm deb:bookworm-security
	apt_get download "$name"
	mkdir src
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$name.tar.xz" |
		tar -xJ -C src --strip-components=1
	patch -d src -p1 <"$lab/debug/kprobes.patch"
	rm -rf apt ./*.deb
}

# The caller may be a make with variables of its own, such as O. KCSAN and UBSAN are
# for our modules: what they find in Linux itself is not ours to mend.
make_kernel()
{
	env -i PATH="$PATH" make -C src -j "$(nproc)" \
		KBUILD_BUILD_USER=lab KBUILD_BUILD_HOST=lab KCSAN_SANITIZE=n "$@"
}

configure_debug()
{
	cat "$lab"/debug/{common,"$1"}.config >config
	make_kernel KCONFIG_ALLCONFIG="$PWD/config" allnoconfig
	if sed 's/\(.*\)=n$/# \1 is not set/' config | grep CONFIG_ | grep -vxFf src/.config; then
		die "the kernel did not take those lines of its configuration"
	fi
}

# Leaves a stock kernel's entry, but for vmlinux: under KASAN, the PVH entry point
# of Linux 6.1 reads shadow memory before there is any.
install_debug()
{
	make_kernel INSTALL_MOD_PATH="$PWD/root" DEPMOD=true modules_install
	pack_modules "$(cat src/include/config/kernel.release)" kvm_amd msr vhost_net
	cp src/arch/x86/boot/bzImage vmlinuz

	mkdir build
	tar -c -C src .config Makefile Module.symvers include scripts tools/objtool/objtool \
		arch/x86/{Makefile,include} | tar -x -C build
	echo 'export UBSAN_SANITIZE := y' >>build/Makefile
	rm -rf image root
}

build_debug()
{
	unpack_debug_source
	configure_debug "$1"
	make_kernel bzImage modules
	install_debug
	rm -rf src
}

# need_debug NAME: as need_kernel.
need_debug()
{
	[ "$arch/$emulator" = amd64/QEMU ] || die "the $1 kernel is for QEMU's x86 machines"
	need_packages debug
	kernel=$(entry "linux-$1" "$lab"/lib/{kernel,debug}.sh \
		"$lab"/debug/{common.config,"$1".config,kprobes.patch})
	ensure "$kernel" "fetching and building the $1 kernel (140 MB, up to 8 minutes, once)" \
		build_debug "$1"
}
