# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# QEMU 10.0 from Debian 13's source package, with the PMU models.

# add_model OURS TARGET CONFIG: three names for one architecture.
add_model()
{
	mkdir "src/target/$2/lab"
	cp "$lab"/qemu/{common,"$1"}/* "src/target/$2/lab/"
	cp "$lab/qemu/$1/devices.mak" "src/configs/devices/$3-softmmu/lab.mak"
}

build_qemu()
{
	local patch

	apt_open deb:bookworm-backports deb-src:trixie
	apt_get source --download-only qemu
	apt_get download meson
	unpack meson meson_*.deb
	export PYTHONPATH=$PWD/meson/usr/lib/python3/dist-packages
	export PATH=$PWD/meson/usr/bin:$PATH

	mkdir src obj
	tar -xf qemu_*.orig.tar.xz -C src --strip-components=1
	for patch in "$lab"/qemu/patches/*.patch; do
		patch -d src -p1 <"$patch"
	done
	add_model x86 i386 x86_64
	add_model ppc ppc ppc64

	(cd obj && ../src/configure --python=/usr/bin/python3 \
		--target-list=x86_64-softmmu,ppc64-softmmu \
		--with-devices-x86_64=lab --with-devices-ppc64=lab \
		--without-default-features --without-default-devices \
		--enable-tcg --enable-werror --disable-download --disable-docs \
		--disable-install-blobs --disable-debug-info --disable-tools \
		--disable-qom-cast-debug --enable-fdt=system)
	NINJA_STATUS='%p ' ninja -C obj -j "$(nproc)" qemu-system-{x86_64,ppc64} |
		while IFS= read -r line; do
			echo "$line"
			if [[ $line =~ ^\ *([0-9]+)%\  ]] &&
				((BASH_REMATCH[1] >= ${next:-10})); then
				next=$((BASH_REMATCH[1] / 10 * 10 + 10))
				say "  QEMU: ${BASH_REMATCH[1]}%" 2>&3
			fi
		done

	mv obj/qemu-system-{x86_64,ppc64} .
	rm -rf apt meson src obj qemu_*
}

# Sets $qemu, a directory.
need_qemu()
{
	qemu=$(entry qemu "$lab/lib/qemu.sh" "$lab"/qemu/*/*)
	ensure "$qemu" "fetching and building QEMU (60 MB, about 5 minutes, once)" \
		build_qemu
}
