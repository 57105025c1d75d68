# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # the caller sets $tmp
#
# Clean Debian roots, as entries of the lab's cache.

suite=bookworm

# bootstrap PACKAGE...: $suite, into ./root.
bootstrap()
{
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg proxy=''

	eval "$(apt-config shell proxy Acquire::http::Proxy)"
	mmdebstrap --mode=root --variant=apt --include="$*" \
		--dpkgopt=force-unsafe-io --aptopt='Acquire::Retries "3"' \
		${proxy:+"--aptopt=Acquire::http::Proxy \"$proxy\""} "$suite" root - <<-END
	deb [signed-by=$keyring] $(mirror bookworm http://deb.debian.org/debian) $suite main
	deb [signed-by=$keyring] $(mirror bookworm-security \
		http://deb.debian.org/debian-security) $suite-security main
	END
}

# need_root NAME PACKAGE...: sets $root, a directory.
need_root()
{
	local dir

	dir=$(entry "root-$1" <(declare -f bootstrap) <(echo "$suite ${*:2}"))
	ensure "$dir" "making a root of $suite for the $1 (some minutes, once)" \
		bootstrap "${@:2}"
	root=$dir/root
}

# open_root NAME PACKAGE...: sets $root to a scratch overlay of such a root, in
# $tmp. It has no /sys, and its tools for loading modules only take a note.
open_root()
{
	local dir tool

	need_root "$@"
	dir=$(mktemp -d -p "$tmp")
	mkdir "$dir"/{upper,work,root}
	mount -t overlay -o "lowerdir=$root,upperdir=$dir/upper,workdir=$dir/work" \
		overlay "$dir/root"
	root=$dir/root
	mount -t proc -o ro proc "$root/proc"
	touch "$root/tmp/loads"
	for tool in insmod modprobe rmmod; do
		rm -f "$root/usr/sbin/$tool"
		# shellcheck disable=SC2016 # for that script
		printf '#!/bin/sh\necho "$0 $*" >>/tmp/loads\n' >"$root/usr/sbin/$tool"
		chmod +x "$root/usr/sbin/$tool"
	done
}

# inside SCRIPT: run it in $root, with no network and nothing of our environment.
inside()
{
	unshare --net env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LC_ALL=C.UTF-8 \
		DEBIAN_FRONTEND=noninteractive "$(command -v chroot)" "$root" \
		bash -ec "$1" </dev/null
}
