package io.hmsguard.dataset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hmsguard.config.ConfigException;
import io.hmsguard.config.ConfigFile;
import io.hmsguard.metastore.Column;
import io.hmsguard.testing.Schemas;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatasetReaderTest {
    @TempDir
    static Path folder;

    @BeforeAll
    static void writeSchemas() throws IOException {
        Files.writeString(folder.resolve("event.avsc"), Schemas.V2);
        Files.writeString(folder.resolve("broken.avsc"), "{");
    }

    /** Lines are separated by semicolons. */
    private static Dataset read(String keys) throws ConfigException {
        return DatasetReader.read(new ConfigFile(
                folder.resolve("d.yaml"), "table: shop.t\nlocation: /data/t\n" + keys.replace("; ", "\n")));
    }

    @Test
    void columnsGetTheMetastoresSpellingAndNoWordIsReserved() throws Exception {
        Dataset dataset = read("""
                format: orc
                columns: |
                  `Date` STRING COMMENT 'it''s, well, a \\'day\\'', select\u00a0Integer, comment DECIMAL ( 9 , 2 ),
                  `unit price` decimal, m map< string , array<struct<`From`: varchar(3), to:int>> >,
                """);

        assertThat(dataset.columns())
                .containsExactly(
                        new Column("date", "string", "it's, well, a 'day'"),
                        new Column("select", "int", ""),
                        new Column("comment", "decimal(9,2)", ""),
                        new Column("unit price", "decimal(10,0)", ""),
                        new Column("m", "map<string,array<struct<from:varchar(3),to:int>>>", ""));
        assertThat(dataset.existing()).isEqualTo(Dataset.Existing.FAIL);
        assertThat(dataset.partitioning().keys()).isEmpty();
    }

    @Test
    void aFileAsWindowsSavesItReadsLikeACleanOne() throws Exception {
        String text = "\uFEFF" + """
                table: Shop.T
                location: HDFS://prod/data/t/
                format: Parquet
                schema: event.avsc
                partition-by: [Day DATE, rate decimal(3,1)]
                existing: Possess
                properties: {a: 010, b: ''}
                """.replace("\n", "\r\n");

        Dataset dataset =
                DatasetReader.read(ConfigFile.read(Files.write(folder.resolve("w.yaml"), text.getBytes(UTF_8))));

        assertThat(dataset.table() + " " + dataset.location()).isEqualTo("shop.t hdfs://prod/data/t");
        assertThat(ColumnList.format(dataset.columns())).isEqualTo("id bigint, note string");
        assertThat(ColumnList.format(dataset.partitioning().keys())).isEqualTo("day date, rate decimal(3,1)");
        assertThat(dataset.existing()).isEqualTo(Dataset.Existing.POSSESS);
        assertThat(dataset.properties()).isEqualTo(Map.of("a", "010", "b", ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '~', textBlock = """
            "\\t"     ! 9
            '\\t'     ! 9
            Tab       ! 9
            " "       ! 32
            '\\001'   ! 1
            "\\001"   ! 1
            "\\x01"   ! 1
            "|"       ! 124
            """)
    void readsADelimiterHoweverItIsWritten(String written, int code) throws Exception {
        assertThat(read("format: text; columns: a int, b int; delimiter: " + written)
                        .storage()
                        .serdeProperties())
                .isEqualTo(Map.of("field.delim", Character.toString(code)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            columns: a int                                            | format: write either avro
            format: orc; serde: a.B; columns: a int                   | format: write either avro
            format: csv; columns: a int                               | write avro or parquet or orc or text
            format: orc                                               | columns: missing
            format: orc; columns: a int; schema: event.avsc           | keep one of the two
            format: orc; columns: a long                              | d.yaml:4: columns: "long" is not a Hive type
            format: orc; columns: a int, A int                        | "a" is there twice
            format: orc; columns: a int b int                         | expected a comma at "b int"
            format: orc; columns: a decimal(40)                       | a precision from 1 to 38
            format: orc; columns: a array<int                         | expected ">" at the end
            format: orc; columns: a map<array<int>,int>               | a map's key cannot be
            format: orc; columns: a.b int                             | cannot be a name in Hive
            format: orc; columns: a int; partition-by: [day]          | "day" has no type
            format: orc; columns: a int; partition-by: a int          | "a" is a partition key
            format: orc; columns: a int; partition-by: b array<int>   | cannot name a folder
            format: orc; columns: a int; partition_by: time           | did you mean "partition-by"
            format: orc; columns: a int; path-template: "{b}"         | there are no partitions
            format: orc; columns: a int; partition-by: time; path-template: "{year}" | exactly the partition keys
            format: text; columns: a int, b int                       | delimiter: missing
            format: text; columns: a int; delimiter: "1"              | one ASCII character
            format: text; columns: a int; delimiter: "::"             | one ASCII character
            format: orc; columns: a int; delimiter: ","               | only for text
            format: avro; schema: absent.avsc                         | there is no such file
            format: avro; schema: broken.avsc                         | broken.avsc is not valid
            format: avro; schema: hdfs://prod/1.avsc                  | name a local .avsc file
            format: avro; schema: event.avsc; partition-by: id int    | which is a partition key
            format: avro; schema: event.avsc; schema-folder: /data/t/s | would take the schemas for data
            format: orc; schema: event.avsc; schema-folder: /s        | only for an Avro table
            format: orc; columns: a int; properties: {external: no}   | manages this property itself
            format: orc; columns: a int; properties: {auto.purge: on} | manages this property itself
            """)
    void aMistakeGetsItsCauseAndRemedy(String keys, String message) {
        assertThatThrownBy(() -> read(keys)).isInstanceOf(ConfigException.class).hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"data/t", "file://data/t", "https://example.org/t", "s3a://key:secret@bucket/t", "/${STAGE}/t"})
    void allMistakesComeTogetherAndALocationIsNotQuoted(String location) {
        ConfigFile file = new ConfigFile(
                Path.of("d.yaml"), "table: shop.a-b\nformat: orc\ncolumns: a int\nlocation: " + location);

        assertThatThrownBy(() -> DatasetReader.read(file))
                .hasMessageContainingAll("d.yaml:1: table:", "d.yaml:4: location:")
                .hasMessageNotContaining("secret");
    }

    @Test
    void deepTypesAndLongCommentsDoNotOverflowTheStack() throws Exception {
        assertThatThrownBy(() -> read("format: orc; columns: a " + "array<".repeat(20_000)))
                .hasMessageContaining("nested more than 50 deep");
        assertThat(read("format: orc; columns: a int comment '" + "x''".repeat(20_000) + "'")
                        .columns()
                        .get(0)
                        .comment())
                .hasSize(40_000);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            year=2026/month=03/day=1/hour=07/minute=0, true
            2026/03/01/07/00,                          true
            2026-03-01/07-00,                          true
            2026-03-01/07-00.1772348400000,            true
            2026-03-01/07-00.old,                      false
            2026/02/30/07/00,                          false
            2026/03/01/24/00,                          false
            2026/03/01/07,                             false
            """)
    void timeFoldersFitInEachUsualSpelling(String path, boolean fits) throws Exception {
        assertThat(read("format: orc; columns: a int; partition-by: Time")
                        .partitioning()
                        .valuesOf(path))
                .isEqualTo(fits ? Optional.of(List.of("2026", "3", "1", "7", "0")) : Optional.empty());
    }
}
