# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# The example reader, as it was built against an installed libpmcmod.

tar -xf /usr/local/bin/installed.tar
taskset 2 sh -c 'while :; do :; done' &
LD_LIBRARY_PATH=usr/lib ./samples >out 2>err
is "it runs" $? 0
between "a second of a busy task at 100 Hz" "$(grep -c "^cpu 1 pid $! vm 0 ip 0x" out)" 30 150
kill $!

faults_of() { ./no-library work faults="$1" | awk '{ print $3 }'; }
between "a command's faults, without the library" $(($(faults_of 3000) - $(faults_of 1000))) 1990 2010
