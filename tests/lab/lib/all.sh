# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Loads the lab's functions. The caller sets $lab.

top=$(cd "$lab/../.." && pwd)

. "$lab/lib/cache.sh"
. "$lab/lib/arch.sh"
. "$lab/lib/apt.sh"
. "$lab/lib/userland.sh"
. "$lab/lib/services.sh"
. "$lab/lib/programs.sh"
. "$lab/lib/kernel.sh"
. "$lab/lib/debug.sh"
. "$lab/lib/series.sh"
. "$lab/lib/qemu.sh"
. "$lab/lib/bochs.sh"
. "$lab/lib/source.sh"
. "$lab/lib/drivers.sh"
. "$lab/lib/herd.sh"
. "$lab/lib/bpf-perf.sh"
. "$lab/lib/product.sh"

choose_arch amd64
emulator=QEMU

need_packages()
{
	"$top/scripts/install-packages" user lab "${packages[@]}" "$@" || exit 125
}

# need_lab SERIES [GROUP]...: everything that a boot takes.
need_lab()
{
	[ $emulator != QEMU ] || compgen -G "$cache/qemu-*/.done" >/dev/null || cat >&2 <<-END
	lab: The first run takes about 8 minutes on two cores. It will:
	lab:   install any missing compilers and libraries with apt, as root;
	lab:   fetch Linux, perf, busybox and QEMU from your Debian mirror (250 MB,
	lab:   and 150 MB more when a POWER machine first boots);
	lab:   build QEMU with this project's PMU models.
	lab: All but the packages stays in $cache (500 MB).
	END
	need_packages "${@:2}"
	need_series "$1"
	need_userland
	if [ $emulator = Bochs ]; then need_bochs; else need_qemu; fi
	need_product
}
