# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # the tests set $pmcread, $tools and $here
#
# For the tests of profiles. Their recordings are made up, with samples at the addresses
# that binutils give for programs built here.

# shellcheck source=tests/lib/checks.sh
. "$here/../lib/checks.sh"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$tmp" || exit
export HOME=$tmp PERF_CONFIG=/dev/null PERF_PAGER=cat DEBUGINFOD_URLS='' LC_ALL=C

PIE=0x555500000000 LIB=0x7f0000000000

# make_up [OPTION]: pmcread.data, from the lines on standard input.
# shellcheck disable=SC2120 # some tests give none
make_up() { rm -f pmcread.data; "$tools/script" pmcread.data "$@"; }
# map PID BASE FILE
map()
{
	readelf -lW "$3" | awk '$1 == "LOAD" && / E / { print $2, $3, $5 }' | while read -r offset address size; do
		echo "map $1 $(($2 + address)) $offset $size $PWD/$3"
	done
}
# at BASE FILE SYMBOL: a little way into it.
at() { echo $(($1 + 0x$(nm "$2" | awk -v name="$3" '$3 == name { print $1 }') + 4)); }
# ask FILTER COMMAND ARG...: of each row, joined by spaces; the rows by commas.
ask()
{
	"$pmcread" "${@:2}" --format json 2>err | jq -rs "def pc: . * 100 | round;
		map(select(.type == \"row\") | [$1 | tostring] | join(\" \")) | join(\", \")"
}
symbols() { ask .symbol report --sort symbol "$@"; }
shares() { ask '.symbol, (.self | pc)' report --sort symbol "$@"; }

cat >app.c <<'END'
void sixty(int n) { while (n--); }
static void thirty(int n) { while (n--); }
void ten(int n) { while (n--); }
void ninety(void) { sixty(6); thirty(3); }
int main(void) { ninety(); ten(1); }
END
cat >lib.c <<'END'
static void hidden(int n) { while (n--); }
void plain(int n) __asm__("_ZN5shape4areaEid");
void plain(int n) { hidden(n); }
static void after(int n) { while (n--); }
void rusty(int n) __asm__("_ZN4core3fmt5write17h0123456789abcdefE");
void rusty(int n) { after(n); }
END
gcc -g -pie -fpie -o app app.c
gcc -g -shared -fpic -o lib.so lib.c

# split BASE FILE SIXTY THIRTY TEN: so many samples in each.
split()
{
	local main ninety

	main=$(at "$1" "$2" main) ninety=$(at "$1" "$2" ninety)
	echo "task 7 1 app"
	map 7 "$1" "$2"
	echo "sample $3 7 user $(at "$1" "$2" sixty) $ninety $main"
	echo "sample $4 7 user $(at "$1" "$2" thirty) $ninety $main"
	echo interval
	echo "sample $5 7 user $(at "$1" "$2" ten) $main"
}
