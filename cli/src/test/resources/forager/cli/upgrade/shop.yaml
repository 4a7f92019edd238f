name: shop
timezone: UTC
source: {url: "${MYSQL_URL}", user: "${MYSQL_USER}", password: "${MYSQL_PASSWORD}"}
warehouse: {path: warehouse}
defaults: {compression: zstd}
tables:
  - {from: orders, mode: merge, cursor: updated_at, partition-by: region}
  - {from: clicks, mode: append, cursor: id, partition-by: [{name: dt, value: "${run.date}"}]}
  - {from: logins, mode: append, cursor: at}
  - {query: "SELECT id, upper(name) AS name, at FROM logins", to: shouts, mode: append, cursor: at}
  - {from: logins, to-folder: out/logins, mode: append, cursor: at, compression: none}
  - {files: in/*.csv, to: visits, mode: append}
