# A merge of 0.1% of lineitem, all in one month and found by an indexed cursor, beside a full load of the same table.
# shellcheck shell=bash disable=SC2154

prepare() {
  has_table changing.loaded || sql -e "
    DROP DATABASE IF EXISTS changing; CREATE DATABASE changing; USE changing;
    CREATE TABLE lineitem LIKE tpch.lineitem;
    ALTER TABLE lineitem ADD updated_at DATETIME NOT NULL;
    SET unique_checks = 0, foreign_key_checks = 0;
    INSERT INTO lineitem SELECT *, l_receiptdate + INTERVAL l_partkey % 86400 SECOND FROM tpch.lineitem;
    ALTER TABLE lineitem ADD KEY (updated_at);
    ANALYZE TABLE lineitem; CREATE TABLE loaded (unused INT)" >/dev/null
  sql -e "SELECT COUNT(l_comment) FROM changing.lineitem" >/dev/null
}

change() {
  sql -e "UPDATE changing.lineitem SET l_quantity = l_quantity + 1, updated_at = NOW()
          WHERE l_shipdate BETWEEN '1995-06-01' AND '1995-06-30' LIMIT 6001"
}

round() {
  DB_NAME=changing measure_anew "Merge: the first, full load" bin/forager run benchmarks/pipelines/merge.yaml --date 2025-01-01
  change
  DB_NAME=changing measure "Merge: 6,001 changed rows" bin/forager run benchmarks/pipelines/merge.yaml --date 2025-01-01
  change
  DB_NAME=changing measure "Merge: the same, with a day's recheck" bin/forager run benchmarks/pipelines/merge.yaml --date 2025-01-02
  DB_NAME=changing measure "Merge: verify the result" bin/forager verify benchmarks/pipelines/merge.yaml
}
