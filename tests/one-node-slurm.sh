#!/usr/bin/env bash
# Runs a tiny study through profiles/slurm on a throwaway one-node Slurm on loopback.
# Needs root, `make setup`, and Debian's slurm-wlm and munge. The node has no GPU, so the
# profile's GPU requests are taken out; tests/test_profiles.py checks those.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
chmod 755 "$work"
cd "$work"
trap 'kill $(jobs -p) 2>/dev/null; echo "Logs: $work"' EXIT

mungekey --create --keyfile munge.key
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file munge.pid --seed-file munge.seed 2>munge.log &

node=$(hostname -s)
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=casemt
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=3600
NodeName=$node NodeAddr=127.0.0.1 CPUs=4 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES
CONF
mkdir state spool bin
# Snakemake clears the SLURM_ variables inside a job, and srun then would not find this cluster.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >bin/srun
chmod +x bin/srun
export PATH=$work/bin:$PATH
sleep 1
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
timeout 60 bash -c 'until sinfo --noheader 2>/dev/null | grep -q idle; do sleep 1; done'

mkdir profile
sed 's/gpu: 1, //; s/^retries:.*/retries: 0/' "$root/profiles/slurm/profile.yaml" >profile/profile.yaml
cat >config.yaml <<CONFIG
name: slurm
pairs:
  en-de:
    directions: [en-de]
    train: [{synthetic: train, size: 300}]
    dev: {synthetic: dev, size: 10}
    test: {synthetic: {synthetic: test, size: 10}}
systems: [marker+aug]
vocab_size: 500
shards: 1
marian: {dim-emb: 16, transformer-dim-ffn: 16, after: 20u}
timing: {repeats: 1}
CONFIG
"$root/.venv/bin/casemt" run config.yaml --workflow-profile ./profile \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 3
squeue --states=all --Format=comment:40,state,mincpus,minmemory,timelimit
test -s results/slurm/report.html
