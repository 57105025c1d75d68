# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The checkout's module, pmcread and workloads, built out of tree by the
# project's own Makefile. Sets $product.

need_product()
{
	local libraries=$userland/sysroot/usr/lib/$triplet

	product=$kernel/checkout-$(sha256sum <<<"$top $userland" | cut -c1-12)
	mkdir -p "$product"
	exec 9>"$product.lock"
	flock 9
	[ -e "$product/pmcmod.ko" ] ||
		say "building pmcmod.ko, pmcread and the workloads (under a minute)"
	if ! env -u MAKEFLAGS -u MAKELEVEL PKG_CONFIG_SYSROOT_DIR="$userland/sysroot" \
		PKG_CONFIG_LIBDIR="$userland/sysroot/usr/lib/$triplet/pkgconfig" \
		PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 \
		make -s -C "$top" -j "$(nproc)" "${cross[@]}" \
		CPPFLAGS="-isystem $userland/sysroot/usr/include" \
		LDFLAGS="-L$libraries -Wl,-rpath-link,$libraries" \
		KDIR="$kernel/build" O="$product" DEST="$product" \
		all workloads >"$product.log" 2>&1; then
		cat "$product.log" >&2
		die "the build failed"
	fi
	exec 9>&-
}
