# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# -g with its defaults on Debian's programs, beside perf's DWARF unwinding. Needs
# --with-programs, and --icount for the times.

BIN=/usr/local/bin
# At a frequency, perf gets no samples from the emulated POWER's counters.
case $MACHINE in
power*) PERF_EVENT=cpu-clock ;;
*) PERF_EVENT=cycles ;;
esac
head -c 6000000 $BIN/cc1plus >large
head -c 1000000 large >small
cat >x.cc <<'END'
#include <map>
#include <regex>
int f(std::map<std::string, int> &m) { return m["a"]; }
END
cat >x.py <<'END'
import json
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
for i in range(12):
    fib(24)
    json.loads(json.dumps([{"a": j, "b": str(j)} for j in range(9000)]))
    sorted(range(40000), key=lambda x: x * 7 % 1001)
END
cat >x.sql <<'END'
create table t as with recursive c(x) as (select 1 union all select x + 1 from c limit 200000)
	select x, hex(x * 7919 % 10007) y from c;
create index i on t(y);
select count(distinct y) from t;
END

# milliseconds COMMAND...: of CPU time, with all its children.
milliseconds()
{
	command time -f '%U %S' -o usage "$@" >out 2>err || fail "$*: $(cat err)" >&2
	awk '{ printf "%.0f", 1000 * ($1 + $2) }' usage
}

# A stripped program's main() is what the C library's start calls.
reaching_main()
{
	pmcread export --to folded -i data 2>err | awk '
		!/;(entry_|asm_|system_call|interrupt_|[a-z_]*_common)/ { all += $NF; if (/;__libc_start_main;[^;]*;/) whole += $NF }
		END { printf "%.0f", 1000 * whole / all }'
}

# Of perf's first ten that have a name, in hundredths of a percent. perf may give a function
# several rows, and leaves out its parameters.
largest_difference()
{
	of_rows '.[] | "ours|\(.total * 100)|\(.symbol)"' | cat - perf.out | awk -F '|' '
		$1 == "ours" { sub(/\(.*/, "", $3); ours[$3] += $2; next }
		sub(/ *\[\.\] /, "", $2) && sub(/ *$/, "", $2) + 1 && $2 !~ /^0x|^0+$|@/ && $2 != "_start" {
			if ($2 in theirs || n++ < 10)
				theirs[$2] += $1
		}
		END {
			for (each in theirs) {
				gap = theirs[each] - ours[each]; gap = gap < 0 ? -gap : gap
				if (gap >= most) { most = gap; name = each }
			}
			printf "%.0f %s", n < 2 ? 10000 : 100 * most, name
		}'
}

compare()
{
	name=${1##*/}
	rm -f data perf.data
	bare=$(milliseconds "$@")
	ours=$(($(milliseconds pmcread record -o data -g "$@") - bare + $(milliseconds pmcread report -i data)))
	perfs=$(($(milliseconds perf record -o perf.data -e $PERF_EVENT -F 997 --call-graph dwarf "$@") - bare +
		$(milliseconds perf report --stdio --no-inline -g none)))
	between "$name: per mille of user samples that reach main()" "$(reaching_main)" 950 1000
	between "$name: per mille of perf's size" $((1000 * $(wc -c <data) / $(wc -c <perf.data))) 1 100
	between "$name: percent of perf's $perfs ms" $((100 * ours / perfs)) 1 50

	# perf's usual copy is too small for the deepest of these.
	perf record -q -o perf.data -e $PERF_EVENT -m 16M -F 997 --call-graph dwarf,32768 "$@" >out 2>err
	perf report --stdio --no-inline --max-stack 1024 -g none -t '|' -F overhead_children,sym 2>err >perf.out
	report -s symbol
	# shellcheck disable=SC2046 # words
	set -- $(largest_difference)
	between "$name: the totals' largest difference, of $2" "$1" 0 300
}

perf_rate 100000
compare $BIN/gzip -kf large
compare $BIN/xz -kf small
compare python3 x.py
compare sqlite3 -init x.sql :memory: .quit
compare cc1plus -quiet -imultiarch "$(basename /usr/include/*-linux-gnu)" -D_GNU_SOURCE -O2 x.cc
