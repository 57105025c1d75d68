# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Tasks that have the same pids in their own namespaces are told apart.

# shellcheck disable=SC2016 # for the inner shell
tally -a --per-thread -e llc-misses:u -- sh -c '
	for misses in 111 222; do unshare -pf work misses=$misses & done; wait'
is "two processes that are both pid 1" "$(cells counts:llc-misses:u comm=work | sort -n | xargs)" "111 222"

has_kvm || return 0
# shellcheck disable=SC2016 # for the inner shell
count -e llc-misses -- sh -c '
	for misses in 333 444; do unshare -pf minivm misses=$misses run sleep=300 & done; wait'
is "and two VMMs" "$(cells guest:llc-misses kind=vm | sort -n | xargs)" "333 444"
is "which have the host's pids" "$(cells pid kind=vm | grep -vx 1 | sort -u | wc -l)" 2
