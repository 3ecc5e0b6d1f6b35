#!/bin/sh
# two_hosts.sh COMMAND...
# Runs an mpirun command on the first of two hosts, 10.0.0.1 and 10.0.0.2, which are network namespaces joined by a
# virtual cable. Then prints the bytes that the first has sent. To be started in new network and mount namespaces.
set -eu
mount -t tmpfs none /run
ip netns add far
ip link add near type veth peer name far netns far
ip address add 10.0.0.1/24 dev near
ip -n far address add 10.0.0.2/24 dev far
for link in lo near; do ip link set $link up; done
for link in lo far; do ip -n far link set $link up; done

# In place of ssh.
cat >/run/enter <<'END'
#!/bin/sh
shift
exec ip netns exec far unshare --uts sh -c "hostname far; $*"
END
chmod +x /run/enter

OMPI_MCA_plm_rsh_agent=/run/enter "$@"
awk '$1 == "near:" { print "sent", $10 }' /proc/net/dev
