package forager.core.batch;

import forager.core.type.Column;
import java.util.List;

/** Structs. Add one value to each field, then call {@link #endRow}. A NULL struct has NULL in every field. */
public final class StructVector extends Vector {
    private final Batch fields;

    StructVector(List<Column> fields) {
        this.fields = Batch.of(fields);
    }

    public Vector field(int index) {
        return fields.vector(index);
    }

    public int width() {
        return fields.width();
    }

    public void endRow() {
        size++;
    }

    @Override
    public void truncate(int rows) {
        super.truncate(rows);
        fields.truncate(rows);
    }

    @Override
    public long bytes() {
        return fields.bytes();
    }

    @Override
    void addBlank() {
        for (int i = 0; i < width(); i++) {
            field(i).addNull();
        }
        endRow();
    }

    @Override
    void addValue(Vector source, int row) {
        fields.add(((StructVector) source).fields, row);
        endRow();
    }
}
