# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# -M topdown. In the model an instruction has two cycles, and a miss stalls for a hundred more.

case $MACHINE in
amd*) WIDTH=6 ;;
*) WIDTH=4 ;;
esac
permille() { awk -v share="$(row "topdown-$1")" 'BEGIN { printf "%d", 1000 * share + 0.5 }'; }

tally -M topdown work instructions=$((2000000000 / SLOWDOWN))
near "one slot of each instruction retires" "$(permille retiring)" $((1000 / (2 * WIDTH))) 30000
between "and the front end keeps up" "$(permille frontend-bound)" 0 5
tally -M topdown work misses=$((500000000 / SLOWDOWN))
between "misses are bound by the back end" "$(permille backend-bound)" 930 1000

pmcread record -o data -M topdown work misses=$((500000000 / SLOWDOWN)) 2>err
tally -i data
between "on replay too" "$(permille backend-bound)" 930 1000
pmcread stat -i data >out 2>err
says "the table has a line for each" out 'topdown-backend-bound +# +~?9[0-9.]+% of slots'

mkdir tables
cat >tables/all.json <<END
[{"EventName": "MY.MISSES", "EventCode": "0x${RAW_MISSES#r??}", "UMask": "0x$(echo "$RAW_MISSES" | cut -c2-3)"},
 {"MetricName": "twice", "MetricExpr": "2 * MY.MISSES:u"},
 {"MetricName": "mine", "MetricExpr": "(twice if #SMT_on < 2 else UNC_X) / 8", "ScaleUnit": "10things"}]
END
pmcread record -o data --events-dir tables -M mine work misses=4000 2>err
tally -i data
is "a vendor's metric, replayed without its tables" "$(row mine)" 10000.000000

installed=/usr/share/pmcread/events
mkdir -p $installed/x86
cp -r tables $installed/x86/
echo '.*,v1,tables,core' >$installed/x86/mapfile.csv
tally -M mine -e MY.MISSES work misses=4000
is "installed tables need no option" "$(row mine) $(counted MY.MISSES)" "10000.000000 4000"
echo 'Other-1-1,v1,tables,core' >$installed/x86/mapfile.csv
tally -e "$RAW_MISSES" work misses=4000
is "and those that lack this CPU do no harm" "$(counted "$RAW_MISSES")" 4000
exits "but are named" 2 "unknown event.*$installed/x86/mapfile.csv has no line" pmcread stat -e MY.MISSES true
rm -r $installed
