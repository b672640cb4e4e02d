# shellcheck shell=bash
# Sourced by the benchmarks. Starts a broker, and a job that publishes every 100 ms.
source "$(dirname "${BASH_SOURCE[0]}")/broker.sh"

"$mcgd" simulate ar --samples 1000 --output "$work_directory/records.jsonl"
"$mcgd" feed "$work_directory/records.jsonl" --bootstrap "$bootstrap" --topic samples >&2
start_background trainer "$mcgd" train --bootstrap "$bootstrap" --topic samples --name bench --task binary --label y \
  --snapshot-every 100ms --port 0
