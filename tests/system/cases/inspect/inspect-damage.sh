# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2016 # the guest expands those
#
# Guests that lie, are damaged, reboot or migrate. The last kernel is to be too old.

# shellcheck source=tests/system/linux-guest.sh
. linux-guest.sh

RANDOM_BYTES='dd if=/dev/urandom of=/dev/null bs=4096 count=1000'
first_function() { report --sort mode,comm,symbol; of_rows 'map(select(.mode == "guest-kernel"))[0] | "\(.comm) \(.symbol)"'; }
named() { share self '(.mode | test("guest")) and (.symbol | test("^(0x|\\[)") | not)'; }

start_guest web 6.1
booted web
./in-guest web 'insmod /planted.ko; plant forge $(address_of vmcoreinfo_data)'
inspect web "$RANDOM_BYTES" -e instructions
is "a false VMCOREINFO beside the true one changes nothing" "$(first_function)" "dd chacha_permute"

# It comes back with other addresses, and the old kernel is still in its memory.
cat >twice <<END
./in-guest web '$RANDOM_BYTES'
echo 'last reboot -f' >web.in
until [ "\$(grep -c 'finished boot' web.out)" = 2 ]; do sleep 1; done
sleep 3
./in-guest web 'insmod /planted.ko; plant spin 300'
END
pmcread record -o data --vm=web --inspect -g -e instructions:G sh twice 2>err || fail "pmcread: $(cat err)"
is "a reboot takes one line" "$(grep -c '^pmcread: inspecting web: it has started another kernel' err) $(grep -c inspecting err)" "1 1"
fold_stacks
at_least "names before it" "$(stacks_share ';get_random_bytes_user;' '^web;dd;')" 8000
at_least "and after it" "$(stacks_share ';spin_set;planted_outer;planted_inner ' ';vfs_write;.*param_attr_store')" 9000
says "and report says so too" err 'inspecting web: it has started another kernel'

./in-guest web 'plant loop_lists 1'
inspect web 'plant spin 100' -g -e instructions
says "lists that loop" record.err 'inspecting web: its list of modules has no end'
is "which leave what they had" "$(first_function)" "guest-init planted_inner"

./in-guest web 'plant spoil $(address_of vmcoreinfo_data)'
inspect web "$RANDOM_BYTES" -g -e instructions
says "a VMCOREINFO that has been falsified" record.err "inspecting web: its kernel's VMCOREINFO or symbols are damaged"
is "gives addresses" "$(first_function | cut -c1-15)" "null 0xffffffff"
is "and no name" "$(named)" 0
stop_guest web

# Both ends are on this host, so the guest leaves one VM and arrives in another.
mkfifo monitor.in monitor.out
start_guest web 6.1 -monitor pipe:monitor
booted web
start_guest moved 6.1 -incoming unix:migration
cat >migrate <<END
echo 'last shares forever' >web.in
sleep 2
exec 3<monitor.out
printf 'migrate_set_parameter max-bandwidth 10G\nmigrate unix:migration\ninfo migrate\n' >monitor.in
grep -m1 'Migration status' <&3
sleep 3
echo quit >monitor.in
sleep 1
END
pmcread record -o data --vm --inspect -g -e instructions:G sh migrate >status 2>err || fail "pmcread: $(cat err)"
says "a guest migrates meanwhile" status completed
is "which takes one line" "$(grep 'inspecting web' err | cut -d, -f1)" "pmcread: inspecting web: it has ended or migrated away"
for vm in web moved; do
	report --vm=$vm --comm shares --sort symbol --no-children
	is "its profile in $vm" "$(functions true)" "sixty thirty ten"
done
stop_guest moved
rm web.*

start_guest web 5.10
booted web
inspect web 'shares split' -g
says "Linux 5.10" record.err 'inspecting web: its kernel does not say where its symbols are'
report --sort mode,symbol
is "has no names" "$(named)" 0
at_least "but its samples" "$(share self '.mode == "guest-user"')" 1000
