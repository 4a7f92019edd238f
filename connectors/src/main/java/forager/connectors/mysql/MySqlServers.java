package forager.connectors.mysql;

import static java.util.Objects.requireNonNull;

import forager.config.SourceConfig;
import forager.core.ForagerException;
import forager.core.Login;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The servers of one run, each with a pool of connections that is made on first use. */
public final class MySqlServers implements AutoCloseable {
    private final @Nullable SourceConfig source;
    private final int parallelism;
    private final Map<Login, MySqlServer> servers = new LinkedHashMap<>();

    public MySqlServers(@Nullable SourceConfig source, int parallelism) {
        this.source = source;
        this.parallelism = parallelism;
    }

    /** The server with this login, or with none the pipeline's source. */
    public synchronized MySqlServer get(@Nullable Login login) {
        if (login == null && source == null) {
            throw ForagerException.invalid("The pipeline has no `source`.");
        }
        return servers.computeIfAbsent(
                login != null ? login : requireNonNull(source).login(),
                key -> new MySqlServer(key, source == null ? null : source.sessionTimezone(), parallelism));
    }

    @Override
    public synchronized void close() {
        servers.values().forEach(MySqlServer::close);
    }
}
