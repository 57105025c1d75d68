# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The kernels that only "make check-all" needs. Debian 12's are fetched as
# kernel.sh does. Debian 13's backports come in other packages, and bring their
# own compiler and C library.

declare -A kernel_flavours+=(["rt/amd64"]=6.12-rt-amd64 ["6.12/ppc64el"]=6.12-powerpc64le)
declare -A backport_flavours=(["7.3/amd64"]=amd64 ["7.3-rt/amd64"]=rt-amd64)

# confine FILE: have a program of ./root use the libraries there, with no chroot.
confine()
{
	local libdir=$PWD/root/usr/lib/$triplet

	mv "$1" "$1.elf"
	cat >"$1" <<-END
	#!/bin/sh
	exec "$libdir/$loader" --library-path "$libdir" --argv0 "\$0" "$PWD/$1.elf" "\$@"
	END
	chmod +x "$1"
}

# fetch_backport SERIES FLAVOUR
fetch_backport()
{
	local headers release file

	apt_open deb:trixie deb:trixie-backports
	# The meta package moves on to the next series, so the newest is sought by name.
	headers=$(apt-cache -c apt/conf pkgnames "linux-headers-$1." |
		grep -E "\+deb13-$2\$" | sort -V | tail -n 1)
	[ -n "$headers" ] || die "Debian 13's backports no longer have Linux $1"
	release=${headers#linux-headers-}
	apt_get install --download-only -t trixie-backports "$headers"
	apt_get download "linux-modules-$release" "linux-binary-unsigned-$release"
	unpack root ./*.deb apt/archives/*.deb

	mv "$(find root -type f -name 'vmlinuz*')" vmlinuz
	extract_vmlinux vmlinuz
	pack_modules "$release" "${kernel_modules[@]}"

	mkdir tools
	find root/usr/{bin,libexec/gcc,lib/linux-kbuild-*} -type f -executable |
		while read -r file; do
			! readelf -l "$file" 2>/dev/null | grep -q INTERP || confine "$file"
		done
	ln -rs root/usr/bin/{"$triplet"-*,gcc-*,as,ld,pahole} tools/
	sed -i -e "s|/usr/src/|$PWD/root&|" \
		-e "1i export PATH := $PWD/tools:\$(PATH)" "root/usr/src/$headers/Makefile"
	ln -s "root/usr/src/$headers" build
	rm -rf apt image root/usr/{lib/modules,share}
}

# need_series SERIES: as need_kernel, for a kernel of any kind.
need_series()
{
	local flavour=${backport_flavours[$1/$arch]:-}

	if [[ $1 = debug || $1 = kcsan ]]; then
		need_debug "$1"
		return
	elif [ -n "${kernel_flavours[$1/$arch]:-}" ]; then
		need_kernel "$1"
		return
	fi
	[ -n "$flavour" ] || die "no kernel $1 for $arch; choose from: $(
		printf '%s\n' "${!kernel_flavours[@]}" "${!backport_flavours[@]}" {debug,kcsan}/amd64 |
			sed -n "s|/$arch\$||p" | sort | xargs)"
	kernel=$(entry "linux-$1-$arch" "$lab/lib/kernel.sh" \
		<(declare -f confine fetch_backport) <(echo "${kernel_modules[*]}"))
	ensure "$kernel" "fetching Linux $1 and its compiler (200 MB, 2 minutes, once)" \
		fetch_backport "${1%-rt}" "$flavour"
}
