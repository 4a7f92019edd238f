package forager.cli.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import forager.config.Schedule;
import forager.core.ForagerException;
import forager.core.table.Location;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * The ConfigMap and CronJob of a pipeline.
 *
 * @param claim the PersistentVolumeClaim of a local warehouse
 */
public record Manifests(
        PodPipeline pod, String image, @Nullable String claim) {
    static final String JOB_VARIABLE = "FORAGER_JOB";
    private static final int USER = 10001;
    private static final int LONGEST_FILE = 1_000_000;
    /** Kubernetes stops starting a CronJob that has missed more than 100 times within its deadline. */
    private static final int MOST_MISSES = 99;

    private static final Duration LONGEST_DELAY = Duration.ofDays(7);
    /** A day's worth, at one a minute. */
    private static final int TIMES_SAMPLED = 1500;

    public String name() {
        return JobNames.ofPipeline(pod.pipeline().name());
    }

    public String toYaml() {
        if (!image.matches("[\\w][\\w./:@-]*")) {
            throw ForagerException.invalid("--image must be an image's name, such as REGISTRY/forager:0.1.0.");
        }
        if (pod.yaml().getBytes(UTF_8).length > LONGEST_FILE) {
            throw ForagerException.invalid("The pipeline is larger than 1 MB, the limit for a ConfigMap. Split it up.");
        }
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setSplitLines(false);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        Map<String, Object> data = map(String.valueOf(PodPipeline.FILE.getFileName()), pod.yaml());
        return new Yaml(options)
                .dumpAll(List.of(
                                map("apiVersion", "v1", "kind", "ConfigMap", "metadata", metadata(), "data", data),
                                map(
                                        "apiVersion",
                                        "batch/v1",
                                        "kind",
                                        "CronJob",
                                        "metadata",
                                        metadata(),
                                        "spec",
                                        cronJob()))
                        .iterator());
    }

    private Map<String, Object> metadata() {
        return map("name", name(), "labels", labels());
    }

    private Map<String, Object> labels() {
        return map("app.kubernetes.io/name", "forager", "app.kubernetes.io/instance", name());
    }

    private Map<String, Object> cronJob() {
        List<Object> rules = List.of(
                map("action", "Ignore", "onPodConditions", List.of(map("type", "DisruptionTarget", "status", "True"))),
                map(
                        "action",
                        "FailJob",
                        "onExitCodes",
                        map(
                                "containerName",
                                "forager",
                                "operator",
                                "In",
                                "values",
                                List.of(ForagerException.Kind.INVALID.exitCode()))));
        return map(
                "schedule", pod.timetable().forKubernetes(Instant.now()),
                "timeZone", zoneName(pod.timetable().schedule()),
                "concurrencyPolicy", "Forbid",
                "startingDeadlineSeconds", deadline().toSeconds(),
                "jobTemplate",
                        map(
                                "spec",
                                map(
                                        "backoffLimit", 3,
                                        "podFailurePolicy", map("rules", rules),
                                        "template", map("metadata", map("labels", labels()), "spec", podSpec()))));
    }

    private static String zoneName(Schedule schedule) {
        String id = schedule.zone().getId();
        if (ZoneId.getAvailableZoneIds().contains(id) && !id.startsWith("SystemV/")) {
            return id;
        }
        int seconds = schedule.zone().normalized() instanceof ZoneOffset offset ? offset.getTotalSeconds() : 1;
        // These names count westwards.
        String name = seconds == 0 ? "UTC" : String.format(Locale.ROOT, "Etc/GMT%+d", -seconds / 3600);
        if (seconds % 3600 != 0 || !ZoneId.getAvailableZoneIds().contains(name)) {
            throw schedule.error(
                    "does not translate: Kubernetes needs a `timezone` with a name, such as Asia/Kolkata.");
        }
        return name;
    }

    private Duration deadline() {
        List<Instant> times =
                pod.timetable().timesAfter(Instant.now()).limit(TIMES_SAMPLED).toList();
        return IntStream.range(1, times.size())
                .mapToObj(i -> Duration.between(times.get(i - 1), times.get(i)).multipliedBy(MOST_MISSES))
                .reduce(LONGEST_DELAY, (one, other) -> Collections.min(List.of(one, other)));
    }

    private Map<String, Object> podSpec() {
        List<Object> volumes = new ArrayList<>(List.of(
                map("name", "pipeline", "configMap", map("name", name())),
                map("name", "staging", "emptyDir", map()),
                map("name", "tmp", "emptyDir", map())));
        if (claim != null) {
            volumes.add(map("name", "warehouse", "persistentVolumeClaim", map("claimName", claim)));
        }
        return map(
                "restartPolicy",
                "Never",
                "automountServiceAccountToken",
                false,
                "enableServiceLinks",
                false,
                "securityContext",
                map(
                        "runAsNonRoot",
                        true,
                        "runAsUser",
                        USER,
                        "runAsGroup",
                        USER,
                        "fsGroup",
                        USER,
                        "fsGroupChangePolicy",
                        "OnRootMismatch",
                        "seccompProfile",
                        map("type", "RuntimeDefault")),
                "containers",
                List.of(container()),
                "volumes",
                volumes);
    }

    private Map<String, Object> container() {
        List<String> arguments =
                new ArrayList<>(List.of("run", PodPipeline.FILE.toString(), "--job=$(" + JOB_VARIABLE + ")"));
        // Kubernetes would expand $(NAME), and reads $$ as $.
        pod.set().forEach((name, value) -> arguments.add(("--set=" + name + "=" + value).replace("$", "$$")));
        List<Object> env = new ArrayList<>(List.of(
                map("name", "HOME", "value", PodPipeline.HOME),
                map(
                        "name",
                        JOB_VARIABLE,
                        "valueFrom",
                        map("fieldRef", map("fieldPath", "metadata.labels['batch.kubernetes.io/job-name']")))));
        pod.secretKeys()
                .forEach(key ->
                        env.add(map("name", key, "valueFrom", map("secretKeyRef", map("name", name(), "key", key)))));
        // Besides the rows there are Java itself, its garbage and the codecs' native buffers.
        String memory = (2 * (pod.pipeline().memory() >> 20) + 512) + "Mi";
        return map(
                "name",
                "forager",
                "image",
                image,
                "command",
                List.of("/opt/forager/bin/forager"),
                "args",
                arguments,
                "env",
                env,
                "resources",
                map("requests", map("cpu", "1", "memory", memory), "limits", map("memory", memory)),
                "securityContext",
                map(
                        "allowPrivilegeEscalation",
                        false,
                        "readOnlyRootFilesystem",
                        true,
                        "capabilities",
                        map("drop", List.of("ALL"))),
                "terminationMessagePolicy",
                "FallbackToLogsOnError",
                "volumeMounts",
                mounts());
    }

    private List<Object> mounts() {
        Location warehouse = pod.pipeline().warehouse().path();
        if (warehouse.isLocal() && claim == null) {
            throw ForagerException.invalid(
                    "The warehouse is a local folder, which would die with the pod. Name a PersistentVolumeClaim for it with --volume-claim, or use hdfs://.");
        }
        if (claim != null && (!warehouse.isLocal() || !claim.matches("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?"))) {
            throw ForagerException.invalid(
                    "--volume-claim takes a PersistentVolumeClaim's name, and is only for a local warehouse.");
        }
        List<Path> paths = new ArrayList<>(List.of(PodPipeline.FILE, Path.of("/opt/forager/bin"), Path.of("/tmp")));
        List<Object> mounts = new ArrayList<>(List.of(
                map(
                        "name",
                        "pipeline",
                        "mountPath",
                        PodPipeline.FILE.toString(),
                        "subPath",
                        String.valueOf(PodPipeline.FILE.getFileName()),
                        "readOnly",
                        true),
                map("name", "tmp", "mountPath", "/tmp")));
        if (claim != null) {
            mounts.add(mount("warehouse", warehouse.toPath(), paths));
        }
        if (!pod.stagingDir().equals(Path.of("/tmp"))) {
            mounts.add(mount("staging", pod.stagingDir(), paths));
        }
        return mounts;
    }

    private static Map<String, Object> mount(String volume, Path path, List<Path> taken) {
        if (taken.stream().anyMatch(other -> other.startsWith(path))) {
            throw ForagerException.invalid("In the pod, the " + volume + " folder would be " + path
                    + ", which is taken. Give it a folder of its own.");
        }
        taken.add(path);
        return map("name", volume, "mountPath", path.toString());
    }

    /** Keys and values in turn. They keep their order. */
    private static Map<String, Object> map(Object... pairs) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            map.put((String) pairs[i], pairs[i + 1]);
        }
        return map;
    }
}
