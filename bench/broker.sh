# shellcheck shell=bash
# Sourced by the benchmarks. Starts a broker on loopback, and on exit stops every process that start_background started.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
mcgd=$root/mcgd
work_directory=$(mktemp -d)
process_ids=()

stop_processes() {
  for ((i = ${#process_ids[@]} - 1; i >= 0; i--)); do
    kill "${process_ids[i]}" 2>/dev/null || true
    wait "${process_ids[i]}" || true
  done
  rm -rf "$work_directory"
}
trap stop_processes EXIT

# start_background NAME COMMAND...: the output goes to $work_directory/NAME.log.
start_background() {
  "${@:2}" >"$work_directory/$1.log" 2>&1 &
  process_ids+=($!)
}

# wait_until COMMAND...: retries COMMAND until it succeeds, with a timeout of 120 s.
wait_until() {
  local deadline=$((SECONDS + 120))
  until "$@" 2>/dev/null; do
    ((SECONDS < deadline)) || { echo "timed out after 120 s waiting for: $*" >&2; tail "$work_directory"/*.log >&2; exit 1; }
    sleep 0.2
  done
}

# wait_for_address NAME: prints the loopback address that the background process NAME has logged.
wait_for_address() {
  wait_until grep -Eom1 '(127\.0\.0\.1|localhost):[0-9]+' "$work_directory/$1.log" | head -1
}

"$mcgd" --version >&2
start_background broker "$mcgd" broker --port 0 --dir "$work_directory/kafka"
bootstrap=$(wait_for_address broker)
