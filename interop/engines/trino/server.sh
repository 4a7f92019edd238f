# shellcheck shell=bash disable=SC2154
# Part of interop/readers: a Trino server on loopback, whose catalog `hive` is set up as docs/spark.md says.

find_trino_java() {
  local home
  for home in ${TRINO_JAVA_HOME:+"$TRINO_JAVA_HOME"} /usr/lib/jvm/*; do
    if grep -qs '^JAVA_VERSION="2[45]' "$home/release"; then echo "$home/bin/java"; return; fi
  done
  fail "Trino needs a JDK 24 or 25. Set TRINO_JAVA_HOME."
}

# fetch_trino RELEASE FOLDER
fetch_trino() {
  if [[ -f $2/fetched ]]; then return; fi
  rm -rf "$2"
  maven copy "-Dartifact=io.trino:trino-server:$1:tar.gz" "-DoutputDirectory=$2"
  # The plugins share jars through hard links, so all must be unpacked. Only one is kept.
  tar -xzf "$2/trino-server-$1.tar.gz" -C "$2" --strip-components=1
  mkdir "$2/plugins"
  mv "$2/plugin/hive" "$2/plugins"
  rm -rf "$2/plugin" "$2/trino-server-$1.tar.gz"
  touch "$2/fetched"
}

# Sets `trino_port`.
start_trino() {
  local release=${releases[trino]#* } program home
  program=$(find_trino_java)
  home=$cache/trino-$release
  fetch_trino "$release" "$home"
  # Trino must know its port before it starts.
  for trino_port in $(shuf -i 20000-30000 -n 20); do (: <>"/dev/tcp/127.0.0.1/$trino_port") 2>/dev/null || break; done
  mkdir -p etc/catalog
  printf '%s\n' node.environment=test node.bind-ip=127.0.0.1 node.internal-address=127.0.0.1 \
    "http-server.http.port=$trino_port" "discovery.uri=http://127.0.0.1:$trino_port" "plugin.dir=$home/plugins" \
    web-ui.enabled=false tracing.enabled=false http-server.log.enabled=false >etc/config.properties
  printf '%s\n' connector.name=hive "hive.metastore.uri=$metastore" fs.hadoop.enabled=true \
    hive.timestamp-precision=MICROSECONDS hive.parquet.time-zone=UTC >etc/catalog/hive.properties
  # The variable keeps the AWS SDK from looking for credentials on the network.
  AWS_EC2_METADATA_DISABLED=true "$program" -Xmx2g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m \
    -Dfile.encoding=UTF-8 -Duser.timezone=UTC -Djava.net.preferIPv4Stack=true -Djdk.attach.allowAttachSelf=true \
    -Dconfig=etc/config.properties -cp "$home/lib/*" io.trino.server.TrinoServer </dev/null >"$logs/trino-server.log" 2>&1 &
  await $! "$logs/trino-server.log" 'SERVER STARTED' >/dev/null
}
