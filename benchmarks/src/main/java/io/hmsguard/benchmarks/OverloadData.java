package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.SampleTable;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** What the overload benchmark's metastore holds. */
final class OverloadData {
    static final SampleTable ORDINARY = SampleTable.of("ordinary", 10, 100);
    static final SampleTable WITH_STATISTICS = new SampleTable("risk", "with_statistics", 9, 1000, 100);
    static final SampleTable WIDE_PARTITIONS = SampleTable.of("wide_partitions", 60, 150);
    static final SampleTable TEMPLATE = new SampleTable("many", "template", 1, 1, 300);

    static final int TABLES = 2000;
    static final int EVENTS = 200_000;
    static final int FUNCTIONS = 10_000;

    /** The metastore's own ids stay far below this. */
    private static final String FIRST_ID = "100000000";

    private OverloadData() {}

    /** Adds what only the workloads that run once need. */
    static void seedTheRest(Warehouse warehouse) throws SQLException {
        Report.progress("seeding statistics, events, tables and functions");
        warehouse.postgres().seed(List.of(WITH_STATISTICS, WIDE_PARTITIONS, TEMPLATE), warehouse.folder());
        warehouse.postgres().execute("""
                INSERT INTO `PART_COL_STATS` (`CS_ID`, `CAT_NAME`, `DB_NAME`, `TABLE_NAME`, `PARTITION_NAME`, `COLUMN_NAME`,
                    `COLUMN_TYPE`, `PART_ID`, `LONG_LOW_VALUE`, `LONG_HIGH_VALUE`, `NUM_NULLS`, `NUM_DISTINCTS`, `LAST_ANALYZED`, `ENGINE`)
                SELECT `PART_ID` * 100 + n, 'hive', 'risk', `TBL_NAME`, `PART_NAME`, 'field_' || n, 'bigint', `PART_ID`, 0, 9999, 0, 500, 1, 'hive'
                FROM `PARTITIONS` JOIN `TBLS` USING (`TBL_ID`), generate_series(1, 100) n WHERE `TBL_NAME` = 'with_statistics';

                INSERT INTO `PARTITION_PARAMS` SELECT `PART_ID`, 'COLUMN_STATS_ACCURATE', repeat('"a_column":"true",', 1080)
                FROM `PARTITIONS` JOIN `TBLS` USING (`TBL_ID`) WHERE `TBL_NAME` = 'wide_partitions';

                INSERT INTO `NOTIFICATION_LOG` SELECT n, n, extract(epoch FROM now()), 'INSERT', 'hive', 'risk', 'large', repeat('0123456789', 300), 'json-0.2'
                FROM generate_series(1, %2$d) n;

                INSERT INTO `FUNCS` SELECT %1$s + n, 'example.Function' || n, 1, `DB_ID`, 'f' || n, 1, 'sandbox', 'USER'
                FROM `DBS`, generate_series(1, %3$d) n WHERE `NAME` = 'risk';

                CREATE TEMPORARY TABLE copies AS SELECT %1$s + n AS id, n, `TBLS`.`DB_ID`, `SDS`.*
                FROM `TBLS` JOIN `SDS` USING (`SD_ID`), generate_series(1, %4$d) n WHERE `TBL_NAME` = 'template';
                INSERT INTO `CDS` SELECT id FROM copies;
                INSERT INTO `COLUMNS_V2` SELECT id, 'what this column means', `COLUMN_NAME`, `TYPE_NAME`, `INTEGER_IDX`
                FROM copies JOIN `COLUMNS_V2` USING (`CD_ID`);
                INSERT INTO `SERDES` (`SERDE_ID`, `SLIB`, `SERDE_TYPE`) SELECT id, `SLIB`, 0 FROM copies JOIN `SERDES` USING (`SERDE_ID`);
                INSERT INTO `SDS` (`SD_ID`, `INPUT_FORMAT`, `IS_COMPRESSED`, `LOCATION`, `NUM_BUCKETS`, `OUTPUT_FORMAT`, `SERDE_ID`, `CD_ID`,
                    `IS_STOREDASSUBDIRECTORIES`)
                SELECT id, `INPUT_FORMAT`, false, `LOCATION` || n, -1, `OUTPUT_FORMAT`, id, id, false FROM copies;
                INSERT INTO `TBLS` (`TBL_ID`, `CREATE_TIME`, `DB_ID`, `LAST_ACCESS_TIME`, `OWNER`, `OWNER_TYPE`, `RETENTION`, `SD_ID`, `TBL_NAME`, `TBL_TYPE`)
                SELECT id, 1, `DB_ID`, 0, 'sandbox', 'USER', 0, id, 'wide_' || n, 'EXTERNAL_TABLE' FROM copies;
                ANALYZE""".formatted(FIRST_ID, EVENTS, FUNCTIONS, TABLES));
    }

    static List<String> wideTables() {
        return IntStream.rangeClosed(1, TABLES).mapToObj(n -> "wide_" + n).toList();
    }
}
