# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2016 # the guest expands those
#
# Two guests at once, with different kernels and kinds of memory, in every view.

# shellcheck source=tests/system/linux-guest.sh
. linux-guest.sh

# shellcheck disable=SC2046 # words
set -- $(guest_kernels)
echo 200 >/proc/sys/vm/nr_hugepages
GUEST_APPEND=pti=on start_guest big "$1" -m 5G -machine memory-backend=ram \
	-object memory-backend-memfd,id=ram,size=5G,reserve=off
booted big
start_guest huge "$2" -smp 2 -machine memory-backend=ram \
	-object memory-backend-memfd,id=ram,size=384M,hugetlb=on
booted huge
./in-guest big 'cp /usr/local/bin/shares /bin/alpha'
./in-guest huge 'mkdir /opt; mount -t tmpfs opt /opt; cp /usr/local/bin/shares-bare "/opt/$(printf "b<\033[2J;a")"'

# Inspection alone touches no page.
resident() { awk '/^(RssShmem|HugetlbPages)/ { n += $2 } END { print n }' "/proc/$(cat "$1.pid")/status"; }
kill -STOP "$(cat big.pid)" "$(cat huge.pid)"
before="$(resident big) $(resident huge)"
pmcread record -o data --vm --inspect -g true 2>err
is "stopped guests are found" "$(grep inspecting err)" ""
is "and get no more memory" "$(resident big) $(resident huge)" "$before"
kill -CONT "$(cat big.pid)" "$(cat huge.pid)"

cat >both <<'END'
./in-guest big 'alpha turns=300000000 split & echo pid=$!; wait; dd if=/dev/urandom of=/dev/null bs=4096 count=1000' &
./in-guest huge 'taskset 2 /opt/b* turns=100000000 split & echo pid=$!; wait; insmod /planted.ko; plant spin 50'
wait
END
pmcread record -o data --vm --inspect -g -e instructions sh both 2>err || fail "pmcread: $(cat err)"
is "nothing is lacking" "$(grep inspecting err)" ""
odd=$(printf '"b<\\u001b[2J;a"')
report --sort vm,comm
between "3:1 across both" "$(part '.vm == "big"' ".comm == \"alpha\" or .comm == $odd")" 7300 7700
report --sort vm,comm,pid,vcpu
is "each with its pid and vCPU" \
	"$(of_rows "map(select(.comm == $odd))[0] | \"\(.vm) \(.pid) \(.vcpu)\"")" "huge $(told huge pid) 1"
report -p "$(told big pid)" --vm=big --sort comm
is "-p takes that too" "$(of_rows 'map(.comm) | .[0]') $(share self '.comm == "dd"')" "alpha 0"
report --sort vm,symbol --no-children
# Every exec takes a few random bytes too.
is "each with its kernel's functions" \
	"$(of_rows 'map(select(.samples > 5 and (.symbol | test("^(chacha_permute|planted_inner)$"))) |
		.vm + " " + .symbol) | sort | join(", ")')" \
	"big chacha_permute, huge planted_inner"
dump -i data --vm=big --type sample,guest-map
at_least "one has its processes above 4 GiB" $(($(field address_space guest_comm=alpha | head -1))) $((1 << 32))
dump -i data --vm=huge --type guest-map
says "a path across a mount, and a build id" lines 'path="?/opt/b<.* build_id=[0-9a-f]{40}'

report --vm=huge --sort symbol
is "a stripped program has no names" "$(functions true)" ""
id=$(field build_id path=.*/opt/ | head -1)
mkdir -p "symfs/.build-id/$(echo "$id" | cut -c1-2)"
cp /usr/local/bin/shares.debug "symfs/.build-id/$(echo "$id" | cut -c1-2)/$(echo "$id" | cut -c3-).debug"
report --vm=huge --sort symbol --symfs symfs --no-children
is "but for --symfs" "$(functions true)" "other_sixty other_thirty other_ten"

fold_stacks
says "folded stacks, where a name stays text" stacks '^huge;b<\\x1b\[2J\\x3ba;'
pmcread export --to perf -i data -o perf.data 2>err
perf script -i perf.data -F comm,pid 2>err | sort | uniq -c | sort -rn >perf.out
is "perf has the guest's process" "$(awk '{ print $2, $3; exit }' perf.out)" "big/alpha $(told big pid)"
cp data both.data
inspect big 'alpha even' -e instructions
pmcread diff --format json --sort vm,comm,symbol both.data data >rows 2>err || fail "pmcread: $(cat err)"
says "diff" rows '"vm":"big","comm":"alpha","symbol":"ten"'

pmcread top --vm --inspect -e instructions:G -I 1000 --format json -o rows \
	./in-guest big 'alpha turns=1500000000 split' 2>err || fail "pmcread: $(cat err)"
at_least "top has its functions in each interval" \
	"$(of_rows 'map(select(.vm == "big" and .comm == "alpha" and .symbol == "sixty")) | length')" 2
is "and no sample of it without" "$(of_rows 'map(select(.comm == "alpha" and .dso == "[guest user]" and .samples > 3)) | length')" 0

pmcread record -o data --vm=big --inspect --overwrite=1M -g -F 10000 -e instructions:G \
	./in-guest big 'alpha turns=1500000000 split' 2>err || fail "pmcread: $(cat err)"
says "the flight recorder lets go of its start" err 'wrote the last'
report --comm alpha --sort dso
at_least "and still has the names" "$(part '.dso == "alpha"' '.dso != "[guest kernel]"')" 9900

pmcread record -o data --vm=big ./in-guest big 'alpha turns=300000000 split & alpha turns=100000000 split; wait' 2>err
report --sort comm,mode
spaces='.mode == "guest-user"'
between "without --inspect, a row for each address space" \
	"$(of_rows "map(select($spaces)) | .[0].self / (.[0].self + .[1].self) * 10000 | round")" 7200 7800
is "and no name" "$(of_rows "map(select($spaces and (.comm | test(\"^[(]space 0x\") | not))) | length")" 0
report --sort mode,address
at_least "but the hot addresses" "$(of_rows "map(select($spaces))[:12] | map(.self) | add * 10000 | round")" \
	$(($(share self "$spaces") * 9 / 10))

stop_guest big
stop_guest huge
echo 0 >/proc/sys/vm/nr_hugepages
is "no page is still held" "$(cat /proc/sys/vm/nr_hugepages)" 0
