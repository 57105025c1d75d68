# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The kernels that only "make check-all" needs. Debian 12's are fetched as
# kernel.sh does. Debian 11's brings its own compiler. Debian 13's backports come in other
# packages, and bring their own compiler and C library.

declare -A kernel_flavours+=(["rt/amd64"]=6.12-rt-amd64 ["6.12/ppc64el"]=6.12-powerpc64le)
declare -A backport_flavours=(["7.3/amd64"]=amd64 ["7.3-rt/amd64"]=rt-amd64)
declare -A bullseye_flavours=(["5.10/amd64"]=amd64)

# Each as SERIES/ARCH.
stock_kernels()
{
	printf '%s\n' "${!kernel_flavours[@]}" "${!backport_flavours[@]}" "${!bullseye_flavours[@]}" |
		sort -V
}

# use_tools HEADERS: has that package of ./root build with the programs in ./tools.
use_tools()
{
	sed -i -e "s|/usr/src/|$PWD/root&|" \
		-e "1i export PATH := $PWD/tools:\$(PATH)" "root/usr/src/$1/Makefile"
	ln -s "root/usr/src/$1" build
}

# fetch_bullseye FLAVOUR: its compiler runs with Debian 12's libraries.
fetch_bullseye()
{
	local image headers release

	apt_open deb:bullseye deb:bullseye-security
	image=$(apt_depends "linux-image-$1" ^linux-image)
	release=${image#linux-image-}
	headers=linux-headers-$release
	# shellcheck disable=SC2046 # package names
	apt_get download "$image" "$headers" $(apt_depends "$headers" '^linux-(headers|kbuild)') \
		{gcc,cpp}-10 libgcc-10-dev
	unpack root ./*.deb

	mv "root/boot/vmlinuz-$release" vmlinuz
	extract_vmlinux vmlinuz
	pack_modules "$release" "${kernel_modules[@]}"
	mkdir tools
	ln -rs root/usr/bin/gcc-10 tools/
	use_tools "$headers"
	rm -rf apt image root/lib/modules root/usr/share
}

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
	use_tools "$headers"
	rm -rf apt image root/usr/{lib/modules,share}
}

# need_foreign SERIES FUNCTION [ARG]...
need_foreign()
{
	kernel=$(entry "linux-$1-$arch" "$lab/lib/kernel.sh" \
		<(declare -f confine use_tools "$2") <(echo "${kernel_modules[*]}"))
	ensure "$kernel" "fetching Linux $1 and its compiler (200 MB, 2 minutes, once)" "${@:2}"
}

# need_series SERIES: as need_kernel, for a kernel of any kind.
need_series()
{
	local key=$1/$arch

	if [[ $1 = debug || $1 = kcsan ]]; then
		need_debug "$1"
	elif [ -n "${kernel_flavours[$key]:-}" ]; then
		need_kernel "$1"
	elif [ -n "${bullseye_flavours[$key]:-}" ]; then
		need_foreign "$1" fetch_bullseye "${bullseye_flavours[$key]}"
	elif [ -n "${backport_flavours[$key]:-}" ]; then
		need_foreign "$1" fetch_backport "${1%-rt}" "${backport_flavours[$key]}"
	else
		die "no kernel $1 for $arch; choose from: $(
			{ stock_kernels; printf '%s/amd64\n' debug kcsan; } | sed -n "s|/$arch\$||p" | xargs)"
	fi
}
