# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The symbols that a recording keeps: of containers, JITs, the vDSO and the kernel.

# The container has another /usr/bin/app, and a /tmp and pids of its own.
cp "$(which shares)" /usr/bin/app
cat >container <<'END'
mount -t tmpfs none /usr/bin
mount -t tmpfs none /tmp
cp /usr/local/bin/shares-other /usr/bin/app
/usr/bin/app turns=2000000 split
/usr/bin/app turns=2000000 jit touch=ran await=seen
END
cat >both <<'END'
app turns=2000000 split
unshare -m -p -f sh container &
until [ -e ran ]; do usleep 50000; done
until pmcread dump -i data --type map 2>/dev/null | grep -q ' end=[^ ]*$'; do usleep 200000; done
touch seen
wait
END
profile -e instructions:u sh both
report
is "the host's app and the container's, which is gone" \
	"$(functions '.dso | test("^app \\([0-9a-f]{8}\\)$")' | tr ' ' '\n' | sort | xargs)" \
	"other_sixty other_ten other_thirty sixty ten thirty"
is "as two objects" "$(of_rows 'map(select(.symbol | test("sixty")) | .dso) | unique | length')" 2
at_least "the container's JIT" "$(share self '.dso == "[jit]" and .symbol == "made at run time"')" 1000
rm /usr/bin/app

# Its debugging file is behind a link, which leads elsewhere for the host.
cat >container <<'END'
mount -t tmpfs none /usr/bin
cp /usr/local/bin/shares-bare /usr/bin/app
cp /usr/local/bin/shares.debug /usr/bin/kept
ln -s /usr/bin/kept /usr/bin/shares.debug
/usr/bin/app turns=2000000 split touch=ran-bare await=seen-bare
END
profile -g -e instructions:u sh -c 'unshare -m -p -f sh container &
	until [ -e ran-bare ] && pmcread dump -i data --type map 2>/dev/null | grep -q bin/app; do usleep 200000; done
	touch seen-bare; wait'
report
is "a container's own debugging file" "$(functions true)" "other_sixty other_thirty other_ten"
at_least "and its stacks" "$(share total '.symbol == "ninety"')" 1000

shares remap touch=moved await=go turns=2000000 split &
await test -e moved
profile -e instructions:u -p $! sh -c "touch go; while [ -e /proc/$!/exe ]; do usleep 100000; done"
report
is "code that was copied to anonymous memory" "$(functions '.dso == "shares"')" "sixty thirty ten"

# In user mode alone, or the NMI's own instructions could put the period in step with a loop.
profile -e instructions:u shares turns=2000000 jit clock
rm /tmp/perf-*.map
report
at_least "a JIT whose map is gone" "$(share self '.symbol == "made at run time"')" 100
at_least "the vDSO" "$(share self '.dso == "[vdso]" and (.symbol | test("time$"))')" 100

profile -g -e instructions work faults=3000
echo 2 >/proc/sys/kernel/kptr_restrict
report
at_least "the kernel, from the recording" "$(share total '.dso == "[kernel]" and .symbol == "handle_mm_fault"')" 100
profile -e instructions:k work faults=1000
says "hidden addresses" record.err 'no symbols are recorded for the kernel: /proc/kallsyms has only zeros'
report
is "stay raw" "$(share self '.dso == "[kernel]" and (.symbol | test("^0x") | not)')" 0
says "with the cause" err 'kptr_restrict'
echo 0 >/proc/sys/kernel/kptr_restrict
