# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# --per-vcpu, with sparse ids, and one thread that runs several vCPUs.

count --per-vcpu -e cycles,llc-misses -- minivm vcpu=9 misses=1 exits=50 exit-misses=1 run \
	vcpu=2 misses=10 migrate=2 run vcpu=4 host-misses=1000 sleep=1
is "ids" "$(row vcpu kind=vcpu)" "2 4 9"
is "each one's misses" "$(row guest:llc-misses kind=vcpu)" "10 0 11"
is "each one's thread" "$(row host:llc-misses kind=vcpu)" "50 0 100"
is "the other threads" "$(row host:llc-misses kind=threads)" 1000

count --per-vcpu -e cycles,llc-misses -- minivm vcpus=1 misses=5 run-serial vcpus=2 misses=100 \
	exits=7 exit-misses=1 run-serial
is "one thread, three vCPUs" "$(row guest:llc-misses kind=vcpu)" "105 100 100"
is "and its host work" "$(row host:llc-misses kind=vcpu)" "7 7 7"
