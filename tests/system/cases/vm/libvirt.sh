# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# Debian's libvirt starts a domain, with the shipped hook. virsh domstats is the referee.

UUID=1b4e28ba-2fa1-11d2-883f-0016d3cca427 NAME=instance-0000001a
mkdir -p /etc/libvirt/hooks/qemu.d /run /var/log /var/lib /var/cache
ln -sf /run /var/run
tar -xf /usr/local/bin/installed.tar -O usr/share/pmcread/libvirt-hook >/etc/libvirt/hooks/qemu.d/pmcread
chmod +x /etc/libvirt/hooks/qemu.d/pmcread
echo root:x:0: >/etc/group
printf '%s\n' libvirt-qemu:x:0:0::/:/bin/sh >>/etc/passwd
echo libvirt-qemu:x:0: >>/etc/group
printf '%s\n' 'user = "root"' 'group = "root"' 'security_driver = "none"' 'stdio_handler = "file"' \
	'namespaces = []' 'remember_owner = 0' >/etc/libvirt/qemu.conf
echo 'auth_unix_rw = "none"' >/etc/libvirt/libvirtd.conf
/usr/sbin/libvirtd 2>daemon.log &
await test -S /run/libvirt/libvirt-sock

cat >domain.xml <<END
<domain type="kvm">
  <name>$NAME</name>
  <uuid>$UUID</uuid>
  <metadata>
    <nova:instance xmlns:nova="http://openstack.org/xmlns/libvirt/nova/1.1">
      <nova:name>Tom &amp; "Jerry"</nova:name>
      <nova:flavor name="m1.tiny"><nova:memory>256</nova:memory></nova:flavor>
      <nova:owner><nova:project uuid="7">shop</nova:project></nova:owner>
    </nova:instance>
  </metadata>
  <memory unit="MiB">256</memory>
  <vcpu cpuset="0">1</vcpu>
  <os><type machine="q35">hvm</type><kernel>/boot/vmlinux</kernel><cmdline>nopti panic=0</cmdline></os>
  <devices><controller type="usb" model="none"/><memballoon model="none"/></devices>
</domain>
END
begin
virsh -q create domain.xml >out 2>&1 || fail "virsh: $(cat out daemon.log)"
taskset 1 timeout 10 work instructions=1000000000000 &
wait $! 2>/dev/null
virsh -q suspend $NAME
sleep 1
end
virsh domstats $NAME >stats
stat_of() { sed -n "s/^ *$1=//p" stats; }

is "its name and UUID" "$(row vm uuid=$UUID)" $NAME
is "libvirt's id" "$(row id vm=$NAME)" "$(virsh -q domid $NAME)"
test -d "/sys/fs/cgroup$(row cgroup vm=$NAME)/vcpu0"
is "the cgroup of the whole domain" $? 0
pmcread --vm label:project=shop --format json -- true >lines 2>err
is "the hook's labels" "$(jq -c .labels lines)" '{"flavor":"m1.tiny","name":"Tom & \"Jerry\"","project":"shop"}'
at_least "it has waited" "$(stat_of vcpu.0.delay)" 1000000000
near "for as long as libvirt says" "$(row wait_ns vm=$NAME)" "$(stat_of vcpu.0.delay)" 20000
near "its memory" "$(row resident_bytes vm=$NAME)" $(($(stat_of balloon.rss) * 1024)) 30000
is "its exits for I/O" "$(row exit_reasons vm=$NAME | tr ' ' '\n' | sed -n 's/^io=//p')" "$(stat_of vcpu.0.io_exits.sum)"

virsh -q destroy $NAME
is "the hook takes its labels away" "$(wc -c </run/pmcread/labels)" 0
