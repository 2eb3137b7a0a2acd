package io.hmsguard.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.schema.Compatibility;
import io.hmsguard.schema.CompatibilityReport;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnEvolutionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ORC     | BACKWARD | a int            | a int, b string     |
            ORC     | BACKWARD | a int, b float   | a bigint, b double  |
            PARQUET | BACKWARD | a varchar(9)     | a varchar(10)       |
            TEXT    | NONE     | a int, b string  | b int               |
            TEXT    | BACKWARD | a varchar(10)    | a varchar(9)        | changes from varchar(10) to varchar(9)
            ORC     | BACKWARD | a bigint         | a int               | changes from bigint to int
            PARQUET | BACKWARD | a int            | a bigint            | does not widen
            ORC     | FULL     | a int            | a bigint            | cannot read new files
            TEXT    | BACKWARD | a int, b int     | a int, c int, b int | Columns are moved (b)
            PARQUET | BACKWARD | a int, b int     | a int, c int        | "b" is removed
            """)
    void passesOnlyWhatEveryReaderFollows(
            StorageFormat.Format format, Compatibility demanded, String before, String after, String problem) {
        CompatibilityReport assessment = ColumnEvolution.assess(
                ColumnList.parse(before), ColumnList.parse(after), format.with(Map.of()), demanded);

        if (problem == null) {
            assertThat(assessment.problems()).isEmpty();
        } else {
            assertThat(assessment.problems()).singleElement().asString().contains(problem);
        }
    }
}
