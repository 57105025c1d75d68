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
	local libdir=lib/$triplet name root path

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
	local deb

	apt_open deb:bookworm deb:bookworm-security
	apt_get install --download-only busybox-static jq libc-bin \
		libbpf-dev libdw-dev libiberty-dev \
		libjansson-dev libncurses-dev libnl-genl-3-dev libpfm4-dev \
		libmicrohttpd-dev libzstd-dev linux-perf ncurses-base tmux util-linux "$guest_qemu"
	# To build pmcread against.
	mkdir sysroot
	for deb in apt/archives/lib{jansson,microhttpd,ncurses,nl-,pfm4,tinfo,zstd}*.deb \
		apt/archives/{lib{bpf,bz2,dw,elf,iberty,lzma},zlib1g}*.deb; do
		dpkg-deb -x "$deb" sysroot
	done
	cp -a sysroot/lib sysroot/usr/
	ln -sf libtinfo.so.6 "sysroot/usr/lib/$triplet/libtinfo.so"
	unpack root apt/archives/*.deb

	mkdir -p base/{bin,dev,etc,lib64,out,proc,sys,tmp,work}
	cp root/bin/busybox base/bin/
	ln -s busybox base/bin/sh
	add_program base usr/bin/jq
	add_program base usr/bin/perf
	add_program base usr/bin/setpriv
	add_program base usr/bin/tmux
	# pmcread serve loads this one itself.
	cp "root/usr/lib/$triplet/libmicrohttpd.so.12" "base/lib/$triplet/"
	add_libraries base "base/lib/$triplet/libmicrohttpd.so.12" root
	cp -r root/lib/terminfo base/lib/
	ln -s "../lib/$triplet/$loader" base/lib64/
	mkdir -p base/usr/lib/locale
	cp -r root/usr/lib/locale/C.utf8 base/usr/lib/locale/
	printf '%s\n' root:x:0:0::/:/bin/sh nobody:x:65534:65534::/:/bin/sh \
		>base/etc/passwd
	pack base >base.cpio

	mkdir firmware
	cp "${firmware[@]/#/root/usr/share/}" firmware/

	add_program qemu "usr/bin/qemu-system-$target"
	mkdir -p qemu/usr/share
	cp -r firmware qemu/usr/share/qemu
	# libvirt asks what QEMU can do without KVM, too. Only for x86 is that a module.
	(cd root && find usr/lib -name "accel-tcg-$target.so" -exec cp --parents {} ../qemu \;)
	pack qemu >qemu.cpio
	rm -rf apt qemu root
}

# Sets $userland, a directory.
need_userland()
{
	userland=$(entry "userland-$arch" "$lab/lib/userland.sh" <(echo "${firmware[*]}"))
	ensure "$userland" \
		"fetching busybox, perf and QEMU for $arch (90 MB, under a minute, once)" \
		fetch_userland
}
