# Prometheus alert rules for chargewatch. They expect a scrape job named chargewatch, as in prometheus.yml.
# Every board reports the whole service, hence `max` and never `sum` across instances.
groups:
  - name: chargewatch
    rules:
      - alert: ChargewatchDown
        expr: max(up{job="chargewatch"}) == 0 or absent(up{job="chargewatch"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No board answers, or it cannot reach Redis.
          remedy: Run `chargewatch doctor`, and check the scrape's token.

      - alert: ChargewatchNoWorker
        expr: max(chargewatch_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is running, so no entry is judged.
          remedy: Start one with `chargewatch worker`.

      - alert: ChargewatchLedgerFilling
        expr: max(chargewatch_ledger_memory_ratio) >= 0.9
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Redis uses {{ $value | humanizePercentage }} of its maxmemory.
          remedy: Raise its maxmemory or archive a closed period.

      - alert: ChargewatchOldBacklog
        expr: max(chargewatch_backlog_age_seconds) > 300
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The oldest queued entry has waited {{ $value | humanizeDuration }}.
          remedy: Start another worker, or read the workers' log.

      - alert: ChargewatchDeadLetters
        expr: max(chargewatch_entries{state="dead"}) > 0
        labels: { severity: warning }
        annotations:
          summary: "Entries that could not be judged: {{ $value }}."
          remedy: See why with `chargewatch dead list`.

      - alert: ChargewatchModelBreach
        expr: max(increase(chargewatch_model_breaches_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A model's reply went beyond flagging, and was overruled.
          remedy: Score the model with `chargewatch eval`, or run `chargewatch ai off`.

      - alert: ChargewatchInventedQuote
        expr: max(increase(chargewatch_model_invented_quotes_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A model quoted a line that is not evidence.
          remedy: Score the model with `chargewatch eval`, or run `chargewatch ai off`.

      - alert: ChargewatchBudgetSpent
        expr: max(chargewatch_model_budget_spent) == 1
        labels: { severity: warning }
        annotations:
          summary: Today's model calls are spent.
          remedy: Wait for midnight UTC, or raise CHARGEWATCH_MAX_CALLS_PER_DAY.

      - alert: ChargewatchNoMonitor
        expr: max(chargewatch_monitor_running) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No monitor is running, so ChargewatchAlarm cannot change.
          remedy: Start one with `chargewatch monitor`.

      # These need the working calendar or the settings, which the monitor has.
      - alert: ChargewatchAlarm
        expr: >
          max by (alarm) (
            chargewatch_alarms{alarm=~"silent-feed|stale-table|rejections|flag-rate|undecided-rate|overdue-close"}
          ) > 0
        labels: { severity: warning }
        annotations:
          summary: The monitor has raised {{ $labels.alarm }}.
          remedy: The board's Overview and `chargewatch doctor` give its figures and remedy.
