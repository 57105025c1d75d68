# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# herd7, which finds every outcome that a memory model allows, and Linux's model.
# Neither Debian 12 nor 13 has herd7, so it comes from unstable with its C library.

fetch_herd()
{
	local name=linux-source-6.12

	apt_open deb:sid
	apt_get download herdtools7 libc6 libgmp10
	unpack root ./*.deb
	mkdir lib
	cp root/usr/bin/herd7 herd7.elf
	cp "root/usr/lib/$triplet"/{"$loader",lib{c,m}.so.6,libgmp.so.10} lib/
	mv root/usr/share/herdtools7/herd models
	rm -rf apt root

	apt_open deb:bookworm deb:bookworm-security
	apt_get download "$name"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$name.tar.xz" |
		tar -xJ --strip-components=3 -C models --wildcards \
			"$name"/tools/memory-model/{linux-kernel.*,lock.cat}
	rm -rf apt ./*.deb

	cat >herd7 <<-END
	#!/bin/sh
	exec "$PWD/lib/$loader" --library-path "$PWD/lib" "$PWD/herd7.elf" \\
		-set-libdir "$PWD/models" "\$@"
	END
	chmod +x herd7
	./herd7 -version
}

# Sets $herd, a program.
need_herd()
{
	herd=$(entry herd <(declare -f fetch_herd))
	ensure "$herd" "fetching herd7 and Linux's memory model (200 MB, under a minute, once)" \
		fetch_herd
	herd+=/herd7
}
