wrk.method = "POST"
wrk.body = os.getenv("RECORD")
wrk.headers["Content-Type"] = "application/json"

function delay()
  return 1
end

function done(summary, latency)
  local error_count = 0
  for _, count in pairs(summary.errors) do
    error_count = error_count + count
  end
  local rate = summary.requests / summary.duration * 1e6
  local p99 = latency:percentile(99) / 1000
  local is_goal_met = error_count == 0 and rate >= 10000 and p99 < 5
  print(string.format("goal %s: %.0f requests a second, p99 %.2f ms, %d errors",
    is_goal_met and "met" or "missed", rate, p99, error_count))
end
