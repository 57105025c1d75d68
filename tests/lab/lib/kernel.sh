# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# One of Debian's stock kernels: its image, a few modules, and its headers.

declare -A kernel_flavours=([6.1/amd64]=amd64 [6.12/amd64]=6.12-amd64
	[6.1/ppc64el]=powerpc64le)

# The emulator would spend seconds on decompression, so the lab boots the ELF
# file inside the bzImage, through its PVH entry point.
extract_vmlinux()
{
	local setup_sectors offset length

	setup_sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
	offset=$(((setup_sectors + 1) * 512 + offset))
	dd if="$1" of=payload iflag=skip_bytes,count_bytes bs=1M \
		skip="$offset" count=$((length - 4))
	case $(od -An -tx1 -N1 payload) in
	*fd) xz -dc payload ;;
	*) zstd -dc payload ;;
	esac >vmlinux
	rm payload
}

# pack_modules RELEASE MODULE...
pack_modules()
{
	local dir=image/lib/modules/$1 file

	[ -e root/lib/modules ] || ln -s usr/lib root/lib
	/sbin/depmod -b root "$1"
	mkdir -p "$dir"
	/sbin/modprobe -d root -S "$1" -C /dev/null --show-depends -a "${@:2}" |
		while read -r _ file _; do
			case $file in
			*.ko) cp "$file" "$dir" ;;
			*.xz) xz -dc "$file" >"$dir/$(basename "$file" .xz)" ;;
			esac
		done
	# Bochs takes seconds to check a signature. Without the last byte of its
	# marker, the kernel does not see one.
	for file in "$dir"/*.ko; do
		! tail -c 28 "$file" | grep -q 'signature appended' || truncate -s -1 "$file"
	done
	/sbin/depmod -b image "$1"
	pack image >modules.cpio
}

fetch_kernel()
{
	local image headers release

	apt_open deb:bookworm deb:bookworm-security
	image=$(apt_depends "linux-image-$1" ^linux-image)
	release=${image#linux-image-}
	headers=linux-headers-$release
	# shellcheck disable=SC2046 # package names
	apt_get download "$image" "$headers" \
		$(apt_depends "$headers" ^linux-headers) \
		"$(apt_depends "$headers" ^linux-kbuild):amd64"
	unpack root ./*.deb

	if [ -e "root/boot/vmlinux-$release" ]; then
		mv "root/boot/vmlinux-$release" vmlinux
	else
		mv "root/boot/vmlinuz-$release" vmlinuz
		extract_vmlinux vmlinuz
	fi
	pack_modules "$release" "${kernel_modules[@]}"

	sed -i "s| /usr/src/| $PWD/root/usr/src/|" "root/usr/src/$headers/Makefile"
	ln -s "root/usr/src/$headers" build
	rm -rf apt image root/lib/modules
}

# need_kernel SERIES: sets $kernel, a directory. $kernel/build serves as KDIR.
need_kernel()
{
	[ -n "${kernel_flavours[$1/$arch]:-}" ] ||
		die "no kernel $1 for $arch; there are: ${!kernel_flavours[*]}"
	kernel=$(entry "linux-$1-$arch" "$lab/lib/kernel.sh" <(echo "${kernel_modules[*]}"))
	ensure "$kernel" "fetching Linux $1 for $arch (100 MB, under a minute, once)" \
		fetch_kernel "${kernel_flavours[$1/$arch]}"
}
