source:
  url: jdbc:mysql://127.0.0.1:${DB_PORT}/${DB_NAME}
  user: ${DB_USER}
  password: ${DB_PASSWORD}
warehouse:
  path: ${WAREHOUSE}
tables:
  - from: lineitem
    mode: merge
    cursor: updated_at
    compression: zstd
    partition-by:
      - {name: ship_month, column: l_shipdate, pattern: yyyy-MM}
    bucket-by: {columns: [l_orderkey], count: 4}
