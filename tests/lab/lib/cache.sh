# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The lab's cache, outside the checkout. An entry is a directory whose name
# holds a hash of the files that made it. Standard output belongs to the script
# under test, so everything here reports on standard error.

cache=${PMCMOD_LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmcmod-lab}

say()
{
	echo "lab: $*" >&2
}

# No script's own exit status is likely to be 125.
die()
{
	say "$@"
	exit 125
}

# entry NAME FILE...: print the directory for NAME as made from FILEs.
entry()
{
	echo "$cache/$1-$(cat "${@:2}" | sha256sum | cut -c1-12)"
}

# ensure DIR WHAT FUNCTION [ARG]...: run FUNCTION in a new DIR, unless an
# earlier run finished it. Its descriptor 3 is for progress, the rest is logged.
ensure()
{
	local dir=$1 what=$2 status

	[ ! -e "$dir/.done" ] || return 0
	mkdir -p "$cache"
	exec 9>"$dir.lock"
	flock 9
	if [ ! -e "$dir/.done" ]; then
		say "$what"
		rm -rf "$dir"
		mkdir "$dir"
		# Not "|| die": that would switch -e off inside the function.
		set +e
		(
			set -e
			cd "$dir"
			"${@:3}"
		) 3>&2 >"$dir.log" 2>&1 </dev/null
		status=$?
		set -e
		if [ $status != 0 ]; then
			tail -n 20 "$dir.log" >&2
			die "that failed; the whole log is $dir.log"
		fi
		touch "$dir/.done"
	fi
	exec 9>&-
}
