# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Choosing VMs by id, glob, UUID and label, and labels from a file that changes.

UUID=1b4e28ba-2fa1-11d2-883f-0016d3cca427
mkdir /sys/fs/cgroup/identity/one.scope
sh -c "echo 0 >/sys/fs/cgroup/identity/one.scope/cgroup.procs
	exec minivm vcpus=1 touch=ready1 await=never -- -id 116 -name clone -uuid $UUID" &
minivm vcpus=1 touch=ready2 await=never -- -id 119 -name clone &
minivm vcpus=1 touch=ready3 await=never -- --id fn-7 &
await test -e ready1 -a -e ready2 -a -e ready3

ids() { count "$@" -- true; cells id kind=vm | sort | xargs; }
is "each has its manager's id" "$(ids)" "116 119 fn-7"
is "and its cgroup" "$(row cgroup id=116)" /identity/one.scope
is "Firecracker under another name" "$(row vm id=fn-7)" fn-7
is "by id" "$(ids id:119)" 119
is "by a bare UUID" "$(ids $UUID)" 116
is "by a glob" "$(ids 'CLO*')" "116 119"

printf '\357\273\277# tenants\r\nclone project=shop\r\n%s  project = "a, b"\r\n' $UUID >labels
is "by a label" "$(ids --labels labels label:project=shop)" 119
pmcread --vm --labels labels -- true >out 2>err
says "the table has them" out '^clone +[0-9]+ +116 .* project=a, b$'
echo 'clone 7up=x' >bad
exits "a bad key" 1 "bad:1: '7up' cannot be" pmcread --vm --labels bad -- true

pmcread record -o data --vm --labels labels true 2>err
is "a recording has it all" "$(pmcread --vm -i data id:116 --format json 2>err | jq -r '.labels.project, .cgroup' | xargs)" \
	"a, b /identity/one.scope"

mkdir -m 777 pages
pmcread serve -I 200 --labels "$PWD/labels" -o pages/page 2>err &
server=$!
has() { grep -qs "^pmcmod_vm_info{.*$1" pages/page; }
await has 'id="119".*project="shop"'
echo 'id:119 project=bank' >labels
await has 'id="119".*project="bank"' && pass "serve follows the file"
is "and drops what has gone from it" "$(grep -c 'project=' pages/page)" 1
echo nonsense >labels
await grep -q 'labels:1: .*stay as they were' err
says "a bad file changes nothing" pages/page 'project="bank"'
kill -HUP $server
has_complained_twice() { [ "$(grep -c 'stay as they were' err)" = 2 ]; }
await has_complained_twice && pass "SIGHUP reads it again"
kill $server
wait $server
is "and does not end it" $? 0
