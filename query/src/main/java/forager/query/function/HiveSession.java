package forager.query.function;

import forager.core.ForagerException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.jspecify.annotations.Nullable;

/** The settings that Hive's functions read. Hive keeps them in a thread-local SessionState. */
public record HiveSession(SessionState state, @Nullable CallLimits limits) {
    private static final List<String> SETTINGS = List.of(
            "hive.local.time.zone",
            "hive.datetime.formatter",
            "hive.datetime.formatter.resolver.style",
            "hive.strict.checks.type.safety",
            "hive.strict.timestamp.conversion",
            "hive.mapred.mode",
            "hive.masking.algo",
            "hive.use.googleregex.engine");

    private static SessionState stateOf(HiveConf conf) {
        // Without an id, Hive makes one and prints it.
        conf.setVar(HiveConf.ConfVars.HIVE_SESSION_ID, "forager");
        return new SessionState(conf);
    }

    /** Shared by the queries that change no setting, since a HiveConf is slow to make. Nothing writes to it. */
    private static final class Default {
        static final SessionState STATE = stateOf(HiveDefaults.newConf());
    }

    /** It keeps the calling thread's {@link CallLimits}. */
    public static HiveSession of(Function<String, Optional<String>> settings) {
        Map<String, String> changed = new HashMap<>();
        SETTINGS.forEach(name -> settings.apply(name).ifPresent(value -> changed.put(name, value)));
        CallLimits limits = CallLimits.current().orElse(null);
        if (changed.isEmpty()) {
            return new HiveSession(Default.STATE, limits);
        }
        HiveConf conf = new HiveConf(Default.STATE.getConf());
        changed.forEach(conf::set);
        try {
            conf.getLocalTimeZone();
        } catch (RuntimeException e) {
            throw ForagerException.invalid("hive.local.time.zone is `" + changed.get("hive.local.time.zone")
                    + "`, which is no time zone. SET one such as Asia/Shanghai, UTC or +08:00.");
        }
        return new HiveSession(stateOf(conf), limits);
    }

    /** The zone in which points in time are shown. */
    public ZoneId zone() {
        return state.getConf().getLocalTimeZone();
    }

    /** Runs code that may type or evaluate expressions. */
    public <T> T call(Supplier<T> code) {
        SessionState before = SessionState.get();
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        SessionState.setCurrentSessionState(state);
        try {
            return CallLimits.under(limits, code);
        } finally {
            if (before == null) {
                SessionState.detachSession();
            } else {
                SessionState.setCurrentSessionState(before);
            }
            Thread.currentThread().setContextClassLoader(loader);
        }
    }
}
