rule_files: [alerts.yml]
tests:
  - name: A healthy cluster raises nothing.
    interval: 1m
    input_series:
      - {series: 'heddle_active{instance="a"}', values: 1x90}
      - {series: 'heddle_active{instance="b"}', values: 0x90}
      - {series: heddle_pending_containers, values: 5x90}
      - {series: heddle_grants_total, values: 0+1x90}
      - {series: 'heddle_nodes{state="cordoned"}', values: 1x90}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 90m, exp_samples: []}
  - name: A cluster with every fault raises every alert.
    interval: 1m
    input_series:
      - {series: heddle_active, values: 0x90}
      - {series: heddle_store_failing, values: 1x90}
      - {series: heddle_standstill_applications, values: 2x90}
      - {series: heddle_pending_containers, values: 5x90}
      - {series: heddle_grants_total, values: 7x90}
      - {series: 'heddle_nodes{state="lost"}', values: 1x90}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples: [{labels: "{}", value: 5}]
