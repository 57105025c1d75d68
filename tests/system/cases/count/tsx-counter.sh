# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Skylake's counter 3 is left alone where it would cost the host TSX. Needs a kernel
# with setcpuid=: 589 is TSX_FORCE_ABORT, and 587 is RTM_ALWAYS_ABORT.

set -- pmcread stat --pmu direct -x, -o result -e '{branches:u,r4f2e:u,r412e:u,branch-misses:u}' \
	work misses=1234
if grep -q 'setcpuid=589,587' /proc/cmdline; then
	"$@" 2>err
	is "with TSX off anyway, four counters" "$(grep r412e result | cut -d, -f1)" 1234
else
	exits "with TSX on, three" 1 'no counter' "$@"
fi
