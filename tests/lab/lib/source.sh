# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The parts of Debian's kernel source that judge the project: checkpatch, and
# perf's manual and tables of events. 6.1's have no Zen 4.

fetch_source()
{
	local name=linux-source-6.12

	apt_open deb:bookworm deb:bookworm-security
	apt_get download "$name"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/$name.tar.xz" |
		tar -xJ --strip-components=1 "$name"/tools/perf/{pmu-events/arch,Documentation} \
			"$name"/scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch}
	rm -rf apt ./*.deb
}

# Sets $source, a directory.
need_source()
{
	source=$(entry source "$lab/lib/source.sh")
	ensure "$source" "fetching Linux's source (150 MB, under a minute, once)" \
		fetch_source
}
