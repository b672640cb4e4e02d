# promtool test rules prometheus/alerts_test.yml
# In each case the alert must fire for job a. Jobs b and c, where present, are boundary cases for which it must not.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: one diverged instance of two
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="a"}', values: 1x90}
      - {series: 'mcgd_verdict{instance="1", verdict="diverged"}', values: 0x20}
      - {series: 'mcgd_verdict{instance="2", verdict="diverged"}', values: 0x9 1x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: McgdDiverged}
      - eval_time: 12m
        alertname: McgdDiverged
        exp_alerts:
          - exp_labels: {name: a, severity: critical}
            exp_annotations:
              summary: Job a has diverged; consumers keep its last valid model.
              runbook: docs/runbook.md#mcgddiverged

  - name: drift between two scrapes, and a counter reset on restart
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_drift_events_total{instance="1"}', values: 0x19 1x40}
      - {series: 'mcgd_drift_events_total{instance="2"}', values: 3x19 0x40}
    alert_rule_test:
      - {eval_time: 19m, alertname: McgdDrifting}
      - eval_time: 21m
        alertname: McgdDrifting
        exp_alerts:
          - exp_labels: {name: a, severity: info}
            exp_annotations:
              summary: Job a has detected drift in the last 15 minutes.
              runbook: docs/runbook.md#mcgddrifting
      - {eval_time: 40m, alertname: McgdDrifting}

  - name: records without labels, and an idle job
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_samples_total{instance="1", outcome="trained"}', values: 0x30}
      - {series: 'mcgd_samples_total{instance="1", outcome="unlabelled"}', values: 0+60x30}
      - {series: 'mcgd_samples_total{instance="2", outcome="trained"}', values: 0x30}
      - {series: 'mcgd_samples_total{instance="2", outcome="unlabelled"}', values: 0x30}
    alert_rule_test:
      - {eval_time: 9m, alertname: McgdNothingLearned}
      - eval_time: 15m
        alertname: McgdNothingLearned
        exp_alerts:
          - exp_labels: {name: a, severity: critical}
            exp_annotations:
              summary: Job a reads records but trains on none.
              runbook: docs/runbook.md#mcgdnothinglearned

  - name: no input, and a job with one idle instance
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="3", name="b"}', values: 1x90}
      - {series: 'mcgd_last_record_age_seconds{instance="1"}', values: 0+60x20}
      - {series: 'mcgd_last_record_age_seconds{instance="2"}', values: 0+60x20}
      - {series: 'mcgd_last_record_age_seconds{instance="3"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: McgdInputSilent}
      - eval_time: 12m
        alertname: McgdInputSilent
        exp_alerts:
          - exp_labels: {name: a, severity: warning}
            exp_annotations:
              summary: Job a has read no record for 12m 0s.
              runbook: docs/runbook.md#mcgdinputsilent

  - name: growing lag, and a large backlog that shrinks
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="3", name="a"}', values: 1x90}
      - {series: 'mcgd_samples_total{instance="1", outcome="trained"}', values: 0+600x40}
      - {series: 'mcgd_samples_total{instance="2", outcome="trained"}', values: 0+600x40}
      - {series: 'mcgd_consumer_lag_offsets{instance="1"}', values: 0+1000x40}
      - {series: 'mcgd_consumer_lag_offsets{instance="2"}', values: 900000-1000x40}
      - {series: 'mcgd_consumer_lag_offsets{instance="3"}', values: _x25 NaN NaN NaN NaN NaN NaN}
    alert_rule_test:
      - {eval_time: 14m, alertname: McgdLagGrowing}
      - eval_time: 30m
        alertname: McgdLagGrowing
        exp_alerts:
          - exp_labels: {name: a, severity: warning}
            exp_annotations:
              summary: Job a is 30k offsets behind, and its consumer lag is growing.
              runbook: docs/runbook.md#mcgdlaggrowing

  - name: 10% rejected, and 1% rejected
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_samples_total{instance="1", outcome="trained"}', values: 0+900x20}
      - {series: 'mcgd_samples_total{instance="1", outcome="rejected"}', values: 0+100x20}
      - {series: 'mcgd_samples_total{instance="2", outcome="trained"}', values: 0+990x20}
      - {series: 'mcgd_samples_total{instance="2", outcome="rejected"}', values: 0+10x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: McgdRejectsHigh}
      - eval_time: 15m
        alertname: McgdRejectsHigh
        exp_alerts:
          - exp_labels: {name: a, severity: warning}
            exp_annotations:
              summary: Job a rejects 10% of its samples.
              runbook: docs/runbook.md#mcgdrejectshigh

  - name: a stale snapshot of an active job, and of an idle one
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_samples_total{instance="1", outcome="trained"}', values: 0+60x20}
      - {series: 'mcgd_samples_total{instance="2", outcome="trained"}', values: 5x20}
      - {series: 'mcgd_consumer_lag_offsets{instance="1"}', values: 0x20}
      - {series: 'mcgd_consumer_lag_offsets{instance="2"}', values: 0x20}
      - {series: 'mcgd_snapshot_age_seconds{instance="1"}', values: 0+60x20}
      - {series: 'mcgd_snapshot_age_seconds{instance="2"}', values: 0+60x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: McgdSnapshotStale}
      - eval_time: 11m
        alertname: McgdSnapshotStale
        exp_alerts:
          - exp_labels: {name: a, severity: critical}
            exp_annotations:
              summary: Job a is training but publishes no snapshot.
              runbook: docs/runbook.md#mcgdsnapshotstale

  - name: no snapshot ever on a topic, and on a file
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_samples_total{instance="1", outcome="trained"}', values: 0+60x9}
      - {series: 'mcgd_samples_total{instance="2", outcome="trained"}', values: 0+60x9}
      - {series: 'mcgd_consumer_lag_offsets{instance="1"}', values: 0x9}
      - {series: 'mcgd_consumer_lag_offsets{instance="2"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN}
      - {series: 'mcgd_snapshot_age_seconds{instance="1"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN}
    alert_rule_test:
      - eval_time: 8m
        alertname: McgdSnapshotStale
        exp_alerts:
          - exp_labels: {name: a, severity: critical}
            exp_annotations:
              summary: Job a is training but publishes no snapshot.
              runbook: docs/runbook.md#mcgdsnapshotstale

  - name: a model that a baseline beats, one with a transient regression, and one in its first horizon
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="3", name="c"}', values: 1x90}
      - {series: 'mcgd_beats_baselines{instance="1", model="served"}', values: 0x40}
      - {series: 'mcgd_beats_baselines{instance="1", model="live"}', values: 1x40}
      - {series: 'mcgd_beats_baselines{instance="2", model="served"}', values: 1x20 0 0 1x18}
      - {series: 'mcgd_beats_baselines{instance="3", model="served"}', values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN}
    alert_rule_test:
      - {eval_time: 29m, alertname: McgdNoBetterThanBaseline}
      - eval_time: 35m
        alertname: McgdNoBetterThanBaseline
        exp_alerts:
          - exp_labels: {name: a, severity: warning}
            exp_annotations:
              summary: The served model of job a beats the baselines only 0% of the time.
              runbook: docs/runbook.md#mcgdnobetterthanbaseline

  - name: persistently not ready, and not ready only at start-up
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x90}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x90}
      - {series: 'mcgd_ready{instance="1"}', values: 0x20}
      - {series: 'mcgd_ready{instance="2"}', values: 0 0 1x18}
    alert_rule_test:
      - {eval_time: 9m, alertname: McgdNotReady}
      - eval_time: 12m
        alertname: McgdNotReady
        exp_alerts:
          - exp_labels: {name: a, severity: warning}
            exp_annotations:
              summary: An instance of job a is not ready; its /readyz gives the reason.
              runbook: docs/runbook.md#mcgdnotready

  - name: the last instance terminates, and one is replaced
    interval: 1m
    input_series:
      - {series: 'mcgd_job_info{instance="1", name="a"}', values: 1x5 stale}
      - {series: 'mcgd_job_info{instance="2", name="b"}', values: 1x5 stale}
      - {series: 'mcgd_job_info{instance="3", name="b"}', values: _x6 1x20}
      - {series: 'mcgd_ready{instance="1"}', values: 1x5 stale}
      - {series: 'mcgd_ready{instance="2"}', values: 1x5 stale}
      - {series: 'mcgd_ready{instance="3"}', values: _x6 1x20}
    alert_rule_test:
      - {eval_time: 8m, alertname: McgdGone}
      - eval_time: 15m
        alertname: McgdGone
        exp_alerts:
          - exp_labels: {name: a, severity: critical}
            exp_annotations:
              summary: No instance of job a responds to scrapes.
              runbook: docs/runbook.md#mcgdgone
