package forager.warehouse.check;

import forager.core.commit.CommitMetadata;
import forager.core.commit.TableMetadata;
import forager.core.table.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The partition levels by which a {@link FileManifest} has counted rows. A table that hides its partitions can get other levels and
 * keep its rows. The noted names then fit no partition, and only the total can be compared.
 */
final class NotedLayout {
    /** A key is the name of a cursor. */
    private static final String TOPIC = "files-layout";

    private NotedLayout() {}

    static CommitMetadata note(String owner, Table table) {
        return table.hidesPartitions() ? CommitMetadata.of(TOPIC, Map.of(owner, spell(table))) : CommitMetadata.NONE;
    }

    /** The cursors whose counts go by other levels than the table's. */
    static Set<String> outdated(TableMetadata saved, Table table) {
        return !table.hidesPartitions()
                ? Set.of()
                : saved.topic(TOPIC).entrySet().stream()
                        .filter(note -> !note.getValue().equals(spell(table)))
                        .map(Map.Entry::getKey)
                        .collect(Collectors.toSet());
    }

    /** The cursors whose counts go by the table's levels. */
    static Set<String> current(TableMetadata saved, Table table) {
        Set<String> owners = new HashSet<>(saved.topic(TOPIC).keySet());
        owners.removeAll(outdated(saved, table));
        return owners;
    }

    /** Gives each cursor that has noted its levels one entry with all of its rows, under a name that no partition has. */
    static CommitMetadata totals(TableMetadata saved) {
        Map<String, String> layouts = new HashMap<>(saved.topic(TOPIC));
        layouts.replaceAll((owner, layout) -> "?");
        Map<String, String> totals = new HashMap<>();
        for (String owner : layouts.keySet()) {
            totals.put(owner + "?", ListedPartition.ofUnknownFiles(rowsOf(owner, saved.topic(ManifestNotes.TOPIC))));
        }
        return CommitMetadata.of(TOPIC, layouts).and(CommitMetadata.of(ManifestNotes.TOPIC, totals));
    }

    /** All rows that a cursor has counted in these entries. */
    static long rowsOf(String owner, Map<String, String> entries) {
        return entries.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(owner))
                .mapToLong(entry -> Math.max(0, ListedPartition.rowsIn(entry.getValue())))
                .sum();
    }

    private static String spell(Table table) {
        return table.partitionRules().stream()
                .map(rule -> rule.name() + " " + rule.column() + " " + rule.pattern())
                .collect(Collectors.joining("\n"));
    }
}
