# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Real programs to profile, as Debian 12 builds them, in a further initramfs layer.

# They go where busybox's links do not hide them.
fetch_programs()
{
	local file

	apt_open deb:bookworm deb:bookworm-security
	apt_get install --download-only g++-12 gzip libpython3.11-stdlib python3.11-minimal sqlite3 xz-utils
	unpack root apt/archives/*.deb
	for file in root/{bin/gzip,usr/bin/{python3.11,sqlite3,xz},usr/lib/gcc/*/12/cc1plus}; do
		install -D -t programs/usr/local/bin "$file"
		add_libraries programs "$file" root
	done
	ln -s python3.11 programs/usr/local/bin/python3
	(cd root && cp -a --parents usr/lib/python3.11 usr/include usr/lib/gcc/*/12/include ../programs)
	pack programs >programs.cpio
	rm -rf apt programs root
}

# Sets $programs, a directory.
need_programs()
{
	programs=$(entry "programs-$arch" "$lab/lib/programs.sh" "$lab/lib/userland.sh")
	ensure "$programs" "fetching programs to profile, for $arch (70 MB, under a minute, once)" \
		fetch_programs
}
