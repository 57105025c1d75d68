# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# For the tests of pmcread dump and record.

# dump ARG...: with its lines in "lines", and notices in "err".
dump()
{
	pmcread dump -o lines "$@" 2>err || fail "pmcread: $(cat err)"
}

# begin_dump ARG...: as "begin"; "end" ends it.
begin_dump()
{
	rm -f begun ended
	collect pmcread dump -o lines "$@" -- minivm touch=begun await=ended 2>err
	await test -e begun
}

# record ARG...: into "data", and then the lines of that.
record()
{
	rm -f data
	pmcread record -o data "$@" 2>record.err || fail "pmcread: $(cat record.err)"
	dump -i data --type all
}

hex() { printf '%#x\n' $(($1)); }
lines_of() { grep -- "^[0-9.]* $1 " lines | grep -cE -- "${2:-.}"; }
distinct() { field "$@" | sort -u | xargs; }

samples() { lines_of sample "${1:-.}"; }

# field KEY [REGEX]: its values, in the lines that match.
field() { grep -E -- "${2:-.}" lines | sed -n "s/.* $1=\([^ ]*\).*/\1/p"; }
added() { awk '{ n += $1 } END { printf "%.0f\n", n }'; }

# samples_within START LENGTH [REGEX]: by their addresses.
samples_within()
{
	field ip "${3:-.}" | sort | uniq -c | while read -r n ip; do
		case $ip in
		- | 0x????????????????) ;;
		*) [ $((ip - $1)) -lt 0 ] || [ $((ip - $1)) -ge "$2" ] || echo "$n" ;;
		esac
	done | added
}

# samples_in REGEX: those in the kernel's functions of such a name.
samples_in()
{
	{
		grep -i ' t ' /proc/kallsyms | cut -d' ' -f1,3
		field ip ' mode=kernel ' | sed -n 's/^0x\(.*\)/\1 ~/p'
	} | sort | awk -v name="$1" '$2 != "~" { hit = $2 ~ name } $2 == "~" { n += hit }
		END { print n + 0 }'
}

lines_out_of_order() { awk '$1 < last { n++ } { last = $1 } END { print n + 0 }' lines; }

# report ARG...: of "data", with its rows in "rows" and notices in "err".
report()
{
	pmcread report -i data --format json -o rows "$@" 2>err || fail "pmcread: $(cat err)"
}

# of_rows FILTER: jq, over the array of them.
of_rows() { jq -rs "map(select(.type == \"row\")) | $1" rows; }
# share FIGURE CONDITION: in hundredths of a percent.
share() { of_rows "map(select($2) | .$1) | (add // 0) * 10000 | round"; }

ODD_NAME=$(printf '=a"b\\c\033[2J<&;\377')

# Two VMs with work of 3:1, which wait for $RUN_TWO_VMS: a collector cannot miss their names.
two_vms()
{
	wait
	rm -f go ready-* done-*
	minivm vcpus=1 touch=ready-1 await=go instructions=90000000 exits=50 run touch=done-1 -- -name web &
	minivm vcpus=1 touch=ready-2 await=go instructions=30000000 run touch=done-2 -- -name "guest=$ODD_NAME" &
	await test -e ready-1 -a -e ready-2
}

# shellcheck disable=SC2034 # the tests use it
RUN_TWO_VMS='minivm touch=go await=done-1 await=done-2'

# has_webs_exits WHAT: in "rows". An interrupt just before KVM reports one leaves it no reason.
has_webs_exits()
{
	between "$1" "$(of_rows "map(select(.reason == \"$EXIT_REASON\") | .exits) | add")" 47 51
	at_least "or none" "$(of_rows "map(select(.reason | . == \"$EXIT_REASON\" or . == null) | .exits) | add")" 51
}

# profile ARG...: into "data", with notices in "record.err".
profile()
{
	rm -f data
	perf_rate 100000
	pmcread record -o data -c 100003 -m 1M "$@" 2>record.err || fail "pmcread: $(cat record.err)"
}

# functions CONDITION: the loops of "shares" in such rows.
functions() { of_rows "map(select($1) | .symbol | select(test(\"^(other_)?(sixty|thirty|ten)$\"))) | join(\" \")"; }
