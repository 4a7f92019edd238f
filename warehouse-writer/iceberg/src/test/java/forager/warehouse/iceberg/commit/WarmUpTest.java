package forager.warehouse.iceberg.commit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Its thread swallows failures, so nothing else would show that it has stopped working. */
class WarmUpTest {
    @Test
    void itsCommitSucceeds() {
        assertThat(WarmUp.commitInMemory().currentSnapshot().summary()).containsEntry("added-records", "1");
    }
}
