# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian 12's systemd and libvirt, as further initramfs layers.

# add_tree IMAGE PATH...: copy these from ./root as they are, with their programs' libraries.
add_tree()
{
	local file

	mkdir -p "$1"
	(cd root && cp -a --parents "${@:2}" "../$1")
	for file in $(cd root && find "${@:2}" -type f \( -perm -u+x -o -name '*.so*' \)); do
		add_libraries "$1" "root/$file" root private
	done
}

fetch_services()
{
	apt_open deb:bookworm deb:bookworm-security
	apt_get install --download-only systemd libvirt-daemon libvirt-clients util-linux
	unpack root apt/archives/*.deb
	# Where add_libraries looks.
	mkdir -p private/lib
	ln -s "$PWD/root/usr/lib/$triplet/systemd" "private/lib/$triplet"

	add_tree systemd bin/{journalctl,systemctl} lib/systemd/systemd{,-journald} \
		lib/systemd/system/{modprobe@.service,systemd-journald{.service,.socket}}
	pack systemd >systemd.cpio

	add_tree libvirt usr/bin/{flock,virsh} usr/sbin/libvirtd usr/share/libvirt/cpu_map \
		"usr/lib/$triplet/libvirt/connection-driver/libvirt_driver_qemu.so"
	pack libvirt >libvirt.cpio
	rm -rf apt libvirt private root systemd
}

# Sets $services, a directory.
need_services()
{
	services=$(entry "services-$arch" "$lab/lib/services.sh" "$lab/lib/userland.sh")
	ensure "$services" "fetching systemd and libvirt for $arch (40 MB, under a minute, once)" \
		fetch_services
}
