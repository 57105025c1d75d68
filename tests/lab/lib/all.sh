# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Loads the lab's functions. The caller sets $lab.

top=$(cd "$lab/../.." && pwd)

. "$lab/lib/cache.sh"
. "$lab/lib/apt.sh"
. "$lab/lib/userland.sh"
. "$lab/lib/kernel.sh"
. "$lab/lib/qemu.sh"
. "$lab/lib/product.sh"

# need_lab SERIES: everything that a boot takes.
need_lab()
{
	"$top/scripts/install-packages" user lab || exit 125
	need_kernel "$1"
	need_userland
	need_qemu
	need_product
}
