rule_files: [../../deploy/alerts.yml]

tests:
  - name: a sound service is quiet, and each fault fires its rule
    interval: 1m
    input_series:
      - { series: 'up{job="chargewatch"}', values: 1x10 0x10 }
      - { series: chargewatch_workers, values: 2x10 0x10 }
      - { series: chargewatch_ledger_memory_ratio, values: 0.5x10 0.95x10 }
      - { series: chargewatch_backlog_age_seconds, values: 300x10 301x10 }
      - { series: 'chargewatch_entries{state="dead"}', values: 0x10 1x10 }
      - { series: chargewatch_model_breaches_total, values: 3x10 4x10 }
      - { series: chargewatch_model_invented_quotes_total, values: 0x10 1x10 }
      - { series: chargewatch_model_budget_spent, values: 0x10 1x10 }
      - { series: chargewatch_monitor_running, values: 1x10 0x10 }
      - { series: 'chargewatch_alarms{alarm="silent-feed"}', values: 0x10 1x10 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 10m, exp_samples: [] }
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{ labels: "{}", value: 10 }]
