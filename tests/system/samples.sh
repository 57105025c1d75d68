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
