source:
  url: jdbc:mysql://127.0.0.1:${DB_PORT}/${DB_NAME}
  user: ${DB_USER}
  password: ${DB_PASSWORD}
warehouse:
  path: ${WAREHOUSE}
tables:
  - from: accounts
    mode: ${MODE}
    partition-by: [part]
    bucket-by: {columns: [id], count: 8}
