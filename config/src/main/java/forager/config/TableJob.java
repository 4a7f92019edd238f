package forager.config;

import forager.core.batch.BadRowLimit;
import forager.core.table.WriteMode;
import forager.core.type.HiveType;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One load of one warehouse table. What was not stated is null or empty.
 *
 * @param origin where the user asked for it, such as {@code shop.yaml:12}, to begin error messages with
 * @param datedInput whether the rows that are read depend on the run date
 * @param to the warehouse table, or null for the source table's name
 * @param types Hive types by column name, in lower case
 * @param key the columns that identify a row, or none for the primary key
 * @param shardColumn a string column to add, which gets the name of each row's shard
 * @param maxRowsPerSecond 0 for no limit
 * @param folder where to write in place of a table
 */
public record TableJob(
        String origin,
        Input input,
        boolean datedInput,
        @Nullable String to,
        @Nullable WriteMode mode,
        List<String> columns,
        @Nullable String where,
        Map<String, HiveType> types,
        List<String> key,
        @Nullable String splitBy,
        @Nullable String shardColumn,
        Consistency consistency,
        long maxRowsPerSecond,
        @Nullable Increment increment,
        boolean applyDeletes,
        boolean allowEmpty,
        BadRowLimit badRows,
        Layout layout,
        @Nullable FolderTarget folder,
        Conventions conventions) {
    public TableJob {
        columns = List.copyOf(columns);
        types = Collections.unmodifiableMap(new LinkedHashMap<>(types));
        key = List.copyOf(key);
    }

    /** A job with nothing stated but its input. */
    public static Builder builder(String origin, Input input) {
        return new Builder(origin, input);
    }

    /** Whether a run can delete all that the job's folder holds. With {@code --full}, it replaces what it would add to. */
    public boolean mayEmptyFolder() {
        return folder != null
                && folder.fileName() == null
                && !(input instanceof Input.Match)
                && (mode != WriteMode.APPEND || increment != null);
    }

    public Builder toBuilder() {
        return builder(origin, input)
                .datedInput(datedInput)
                .to(to)
                .mode(mode)
                .columns(columns)
                .where(where)
                .types(types)
                .key(key)
                .splitBy(splitBy)
                .shardColumn(shardColumn)
                .consistency(consistency)
                .maxRowsPerSecond(maxRowsPerSecond)
                .increment(increment)
                .applyDeletes(applyDeletes)
                .allowEmpty(allowEmpty)
                .badRows(badRows)
                .layout(layout)
                .folder(folder)
                .conventions(conventions);
    }

    /** Sets a job's components by name. */
    public static final class Builder {
        private final String origin;
        private Input input;
        private boolean datedInput;
        private @Nullable String to;
        private @Nullable WriteMode mode;
        private List<String> columns = List.of();
        private @Nullable String where;
        private Map<String, HiveType> types = Map.of();
        private List<String> key = List.of();
        private @Nullable String splitBy;
        private @Nullable String shardColumn;
        private Consistency consistency = Consistency.SNAPSHOT;
        private long maxRowsPerSecond;
        private @Nullable Increment increment;
        private boolean applyDeletes;
        private boolean allowEmpty;
        private BadRowLimit badRows = BadRowLimit.NONE;
        private Layout layout = Layout.UNSTATED;
        private @Nullable FolderTarget folder;
        private Conventions conventions = Conventions.NONE;

        private Builder(String origin, Input input) {
            this.origin = origin;
            this.input = input;
        }

        public Builder input(Input input) {
            this.input = input;
            return this;
        }

        public Builder datedInput(boolean datedInput) {
            this.datedInput = datedInput;
            return this;
        }

        public Builder to(@Nullable String to) {
            this.to = to;
            return this;
        }

        public Builder mode(@Nullable WriteMode mode) {
            this.mode = mode;
            return this;
        }

        public Builder columns(List<String> columns) {
            this.columns = columns;
            return this;
        }

        public Builder where(@Nullable String where) {
            this.where = where;
            return this;
        }

        public Builder types(Map<String, HiveType> types) {
            this.types = types;
            return this;
        }

        public Builder key(List<String> key) {
            this.key = key;
            return this;
        }

        public Builder splitBy(@Nullable String splitBy) {
            this.splitBy = splitBy;
            return this;
        }

        public Builder shardColumn(@Nullable String shardColumn) {
            this.shardColumn = shardColumn;
            return this;
        }

        public Builder consistency(Consistency consistency) {
            this.consistency = consistency;
            return this;
        }

        public Builder maxRowsPerSecond(long maxRowsPerSecond) {
            this.maxRowsPerSecond = maxRowsPerSecond;
            return this;
        }

        public Builder increment(@Nullable Increment increment) {
            this.increment = increment;
            return this;
        }

        public Builder applyDeletes(boolean applyDeletes) {
            this.applyDeletes = applyDeletes;
            return this;
        }

        public Builder allowEmpty(boolean allowEmpty) {
            this.allowEmpty = allowEmpty;
            return this;
        }

        public Builder badRows(BadRowLimit badRows) {
            this.badRows = badRows;
            return this;
        }

        public Builder layout(Layout layout) {
            this.layout = layout;
            return this;
        }

        public Builder folder(@Nullable FolderTarget folder) {
            this.folder = folder;
            return this;
        }

        public Builder conventions(Conventions conventions) {
            this.conventions = conventions;
            return this;
        }

        public TableJob build() {
            return new TableJob(
                    origin,
                    input,
                    datedInput,
                    to,
                    mode,
                    columns,
                    where,
                    types,
                    key,
                    splitBy,
                    shardColumn,
                    consistency,
                    maxRowsPerSecond,
                    increment,
                    applyDeletes,
                    allowEmpty,
                    badRows,
                    layout,
                    folder,
                    conventions);
        }
    }
}
