# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The checkout's module, pmcread and workloads, built out of tree by the
# project's own Makefile. Sets $product.

need_product()
{
	product=$kernel/checkout-$(sha256sum <<<"$top" | cut -c1-12)
	mkdir -p "$product"
	exec 9>"$product.lock"
	flock 9
	[ -e "$product/pmcmod.ko" ] ||
		say "building pmcmod.ko, pmcread and the workloads (about 1 minute)"
	if ! env -u MAKEFLAGS -u MAKELEVEL make -s -C "$top" -j "$(nproc)" \
		KDIR="$kernel/build" O="$product" DEST="$product" \
		all workloads >"$product.log" 2>&1; then
		cat "$product.log" >&2
		die "the build failed"
	fi
	exec 9>&-
}
