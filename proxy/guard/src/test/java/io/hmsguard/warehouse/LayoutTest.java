package io.hmsguard.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.metastore.Column;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            decimal(4,2) | 99.99                   | true
            decimal(4,2) | -12.500                 | true
            decimal(4,2) | 100                     | false
            decimal(4,2) | 1.234                   | false
            decimal(2,2) | 0                       | true
            decimal(3)   | 1.5                     | false
            decimal      | 9999999999              | true
            decimal      | 10000000000             | false
            timestamp    | 2026-02-28              | true
            timestamp    | 2026-02-28 23%3A59%3A59 | true
            timestamp    | 2026-02-28 24%3A00%3A00 | false
            timestamp    | 2026-13-45              | false
            """)
    void aFolderIsAPartitionOnlyIfTheKeysTypeHoldsItsValue(String type, String value, boolean fits) {
        Layout layout = new Layout(List.of(new Column("key", type, "")), null);

        assertThat(layout.placeOf("key=" + value).isPresent()).isEqualTo(fits);
    }
}
