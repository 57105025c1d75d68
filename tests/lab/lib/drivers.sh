# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The PMU drivers of the newest Linux in Debian 13's backports.

fetch_drivers()
{
	local name

	apt_open deb:trixie deb:trixie-backports
	name=$(apt-cache -c apt/conf pkgnames linux-source- | sort -V | tail -n 1)
	apt_get download "$name"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$name.tar.xz" |
		tar -xJ --strip-components=1 "$name"/arch/{x86/events,x86/include/asm,powerpc/perf}
	rm -rf apt ./*.deb
}

# Sets $drivers, a directory. It is fetched anew each month.
need_drivers()
{
	drivers=$(entry drivers "$lab/lib/drivers.sh" <(date +%Y-%m))
	ensure "$drivers" "fetching the newest Linux's source (160 MB, under a minute)" fetch_drivers
}
