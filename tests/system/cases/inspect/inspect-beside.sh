# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# --inspect beside perf and the exporter, at the default frequency.

# shellcheck source=tests/system/linux-guest.sh
. linux-guest.sh

start_guest web "$(guest_kernels)"
booted web
mkdir -m 777 pages
pmcread serve -o pages/page 2>serve.err &
server=$!
await test -s pages/page

for options in '' -g; do
	rm -f data
	# shellcheck disable=SC2086 # or none
	perf stat -a -e cycles -x, -o perf.out -- pmcread record -o data --vm=web --inspect $options \
		./in-guest web 'shares turns=500000000 split' 2>err || fail "pmcread: $(cat err)"
	is "${options:-default}: nothing is lacking" "$(grep inspecting err)" ""
	report --comm shares --sort dso,symbol --no-children
	between "a program's function" "$(part '.symbol == "sixty"' '.dso == "shares"')" 5500 6500
	says "perf has counted" perf.out '^[1-9][0-9]*,,cycles'
done
says "and so has the exporter" pages/page 'vm="web".* [1-9][0-9]*$'
kill $server
stop_guest web
