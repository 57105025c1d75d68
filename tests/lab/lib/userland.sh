# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The programs inside the machine, from Debian 12, as initramfs layers.

# pack DIR: write it to standard output as an initramfs.
pack()
{
	(cd "$1" && find . -mindepth 1 | cpio -o -H newc -R 0:0 --quiet)
}

# add_libraries IMAGE FILE ROOT...: copy the shared libraries that FILE needs
# from the first ROOT that has each, unless the base layer already holds them.
add_libraries()
{
	local libdir=lib/x86_64-linux-gnu name root path

	mkdir -p "$1/$libdir"
	for name in $(readelf -d "$2" 2>/dev/null |
		sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		if [ -e "$1/$libdir/$name" ] ||
			[ -e "$userland/base/$libdir/$name" ]; then
			continue
		fi
		for root in "${@:3}"; do
			for path in "$root"/{,usr/}"$libdir/$name"; do
				[ -e "$path" ] || continue
				cp "$path" "$1/$libdir/$name"
				add_libraries "$1" "$path" "${@:3}"
				continue 3
			done
		done
		die "$2 needs $name, which is not installed"
	done
}

# add_program IMAGE PATH: copy it, with its libraries, from ./root.
add_program()
{
	install -D "root/$2" "$1/usr/bin/${2##*/}"
	add_libraries "$1" "root/$2" root
}

fetch_userland()
{
	local applet

	apt_open deb:bookworm deb:bookworm-security
	apt_get install --download-only busybox-static jq libnl-genl-3-200 \
		libc-bin linux-perf qemu-system-x86 util-linux
	unpack root apt/archives/*.deb

	mkdir -p base/{bin,dev,etc,lib64,out,proc,sys,tmp,work}
	cp root/bin/busybox base/bin/
	for applet in $(base/bin/busybox --list); do
		[ -e "base/bin/$applet" ] || ln -s busybox "base/bin/$applet"
	done
	add_program base usr/bin/jq
	add_program base usr/bin/perf
	add_program base usr/bin/setpriv
	ln -s ../lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 base/lib64/
	mkdir -p base/usr/lib/locale
	cp -r root/usr/lib/locale/C.utf8 base/usr/lib/locale/
	printf '%s\n' root:x:0:0::/:/bin/sh nobody:x:65534:65534::/:/bin/sh \
		>base/etc/passwd
	pack base >base.cpio

	mkdir firmware
	cp root/usr/share/seabios/bios-256k.bin \
		root/usr/share/qemu/{kvmvapic,linuxboot_dma,pvh}.bin firmware/

	add_program qemu usr/bin/qemu-system-x86_64
	mkdir -p qemu/usr/share
	cp -r firmware qemu/usr/share/qemu
	pack qemu >qemu.cpio
	rm -rf apt qemu root
}

# Sets $userland, a directory.
need_userland()
{
	userland=$(entry userland "$lab/lib/userland.sh")
	ensure "$userland" \
		"fetching busybox, perf and Debian's QEMU (90 MB, about 1 minute, once)" \
		fetch_userland
}
