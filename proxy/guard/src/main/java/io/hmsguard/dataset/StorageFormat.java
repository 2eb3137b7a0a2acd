package io.hmsguard.dataset;

import io.hmsguard.schema.SchemaSource;
import java.util.Map;

/** The classes that read and write a dataset's files. */
public record StorageFormat(
        String serde, String inputFormat, String outputFormat, Map<String, String> serdeProperties) {
    static final String DELIMITER = "field.delim";

    private static final String HIVE_IO = "org.apache.hadoop.hive.ql.io.";

    /** The formats that have a name, as Hive's {@code STORED AS} spells them out. */
    enum Format {
        AVRO(SchemaSource.SERDE, HIVE_IO + "avro.AvroContainerInputFormat", HIVE_IO + "avro.AvroContainerOutputFormat"),
        PARQUET(
                HIVE_IO + "parquet.serde.ParquetHiveSerDe",
                HIVE_IO + "parquet.MapredParquetInputFormat",
                HIVE_IO + "parquet.MapredParquetOutputFormat"),
        ORC(HIVE_IO + "orc.OrcSerde", HIVE_IO + "orc.OrcInputFormat", HIVE_IO + "orc.OrcOutputFormat"),
        TEXT(
                "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
                "org.apache.hadoop.mapred.TextInputFormat",
                HIVE_IO + "HiveIgnoreKeyTextOutputFormat");

        private final String serde;
        private final String inputFormat;
        private final String outputFormat;

        Format(String serde, String inputFormat, String outputFormat) {
            this.serde = serde;
            this.inputFormat = inputFormat;
            this.outputFormat = outputFormat;
        }

        StorageFormat with(Map<String, String> serdeProperties) {
            return new StorageFormat(serde, inputFormat, outputFormat, serdeProperties);
        }
    }

    boolean is(Format format) {
        return serde.equals(format.serde);
    }
}
