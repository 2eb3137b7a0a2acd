package io.hmsguard.sandbox;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hive.metastore.api.FieldSchema;

/**
 * Writes a sample table into a Hive 4 schema, in SQL that Derby and PostgreSQL both take. As after
 * {@code add_partitions}, each partition has its own storage descriptor and serde, and shares the table's columns. It
 * makes no directories.
 */
final class BulkSeeder {
    private static final String MODEL = "org.apache.hadoop.hive.metastore.model.";
    private static final int BATCH = 5000;

    private final Connection connection;
    private final SampleTable table;
    private final Path warehouse;

    BulkSeeder(Connection connection, SampleTable table, Path warehouse) {
        this.connection = connection;
        this.table = table;
        this.warehouse = warehouse;
    }

    void seed() throws SQLException {
        int count = table.partitions();
        long tableId = reserve("MTable", 1);
        long columnsId = reserve("MColumnDescriptor", 1);
        long firstPartition = reserve("MPartition", count);
        long firstStorage = reserve("MStorageDescriptor", count + 1);
        long firstSerde = reserve("MSerDeInfo", count + 1);
        numberRows();

        run("INSERT INTO `CDS` VALUES (%d)", columnsId);
        List<FieldSchema> fields = table.fields();
        for (int i = 0; i < fields.size(); i++) {
            run(
                    "INSERT INTO `COLUMNS_V2` (`CD_ID`, `COLUMN_NAME`, `TYPE_NAME`, `INTEGER_IDX`) VALUES (%d, '%s', '%s', %d)",
                    columnsId, fields.get(i).getName(), fields.get(i).getType(), i);
        }
        run(
                "INSERT INTO `SERDES` (`SERDE_ID`, `SLIB`, `SERDE_TYPE`) SELECT %d + n, '%s', 0 FROM seed",
                firstSerde, SampleTable.SERDE);
        run("INSERT INTO `SERDE_PARAMS` SELECT %d + n, 'serialization.format', '1' FROM seed", firstSerde);
        run(
                """
                INSERT INTO `SDS` (`SD_ID`, `INPUT_FORMAT`, `IS_COMPRESSED`, `LOCATION`, `NUM_BUCKETS`, `OUTPUT_FORMAT`,
                    `SERDE_ID`, `CD_ID`, `IS_STOREDASSUBDIRECTORIES`)
                SELECT %d + n, '%s', 'N', '%s' || folder, -1, '%s', %d + n, %d, 'N' FROM seed""",
                firstStorage,
                SampleTable.INPUT_FORMAT,
                table.location(warehouse),
                SampleTable.OUTPUT_FORMAT,
                firstSerde,
                columnsId);
        run("""
                INSERT INTO `TBLS` (`TBL_ID`, `CREATE_TIME`, `DB_ID`, `LAST_ACCESS_TIME`, `OWNER`, `OWNER_TYPE`,
                    `RETENTION`, `SD_ID`, `TBL_NAME`, `TBL_TYPE`)
                VALUES (%d, 1700000000, %d, 0, 'sandbox', 'USER', 0, %d, '%s', 'EXTERNAL_TABLE')""", tableId, databaseId(), firstStorage + count, table.name());
        run("INSERT INTO `TABLE_PARAMS` VALUES (%d, 'EXTERNAL', 'TRUE')", tableId);
        run("INSERT INTO `PARTITION_KEYS` VALUES (%d, NULL, 'desk', 'string', 0)", tableId);
        run("INSERT INTO `PARTITION_KEYS` VALUES (%d, NULL, 'day', 'string', 1)", tableId);

        String partitions = " FROM seed WHERE n < " + count;
        run("""
                INSERT INTO `PARTITIONS` (`PART_ID`, `CREATE_TIME`, `LAST_ACCESS_TIME`, `PART_NAME`, `SD_ID`, `TBL_ID`)
                SELECT %d + n, 1700000000, 0, substr(folder, 2), %d + n, %d %s""", firstPartition, firstStorage, tableId, partitions);
        run("INSERT INTO `PARTITION_KEY_VALS` SELECT %d + n, desk_value, 0 %s", firstPartition, partitions);
        run("INSERT INTO `PARTITION_KEY_VALS` SELECT %d + n, day_value, 1 %s", firstPartition, partitions);
        for (String parameter :
                List.of("'numFiles', '4'", "'totalSize', '1000000'", "'transient_lastDdlTime', '1700000000'")) {
            run("INSERT INTO `PARTITION_PARAMS` SELECT %d + n, %s %s", firstPartition, parameter, partitions);
        }
        run("DROP TABLE %s", "seed");
        connection.commit();
    }

    /** One row for each partition, and a last one for the table itself. */
    private void numberRows() throws SQLException {
        run("CREATE TABLE %s (n BIGINT, desk_value VARCHAR(20), day_value VARCHAR(20), folder VARCHAR(60))", "seed");
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO seed VALUES (?, ?, ?, ?)")) {
            for (int n = 0; n <= table.partitions(); n++) {
                List<String> values = table.values(n);
                insert.setLong(1, n);
                insert.setString(2, values.get(0));
                insert.setString(3, values.get(1));
                insert.setString(4, n < table.partitions() ? "/" + SampleTable.partitionName(values) : "");
                insert.addBatch();
                if (n % BATCH == 0) {
                    insert.executeBatch();
                }
            }
            insert.executeBatch();
        }
    }

    private long databaseId() throws SQLException {
        long id = number("SELECT `DB_ID` FROM `DBS` WHERE `NAME` = '" + table.database() + "'");
        if (id == 0) {
            id = reserve("MDatabase", 1);
            run("""
                    INSERT INTO `DBS` (`DB_ID`, `DB_LOCATION_URI`, `NAME`, `OWNER_NAME`, `OWNER_TYPE`, `CREATE_TIME`)
                    VALUES (%d, '%s', '%s', 'sandbox', 'USER', 1700000000)""", id, table.databaseLocation(warehouse), table.database());
        }
        return id;
    }

    /** Takes a block of ids from the counter that the metastore itself draws from. */
    private long reserve(String model, int amount) throws SQLException {
        String row = "`SEQUENCE_TABLE` WHERE `SEQUENCE_NAME` = '" + MODEL + model + "'";
        long first = Math.max(1, number("SELECT `NEXT_VAL` FROM " + row));
        run("DELETE FROM %s", row);
        run("INSERT INTO `SEQUENCE_TABLE` VALUES ('%s', %d)", MODEL + model, first + amount);
        return first;
    }

    private long number(String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(quoted(query))) {
            return rows.next() ? rows.getLong(1) : 0;
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on this module's class path
    private void run(String template, Object... values) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(quoted(String.format(Locale.ROOT, template, values)));
        }
    }

    /** Back quotes stand for SQL's double quotes, which would each need a backslash. */
    private static String quoted(String sql) {
        return sql.replace('`', '"');
    }
}
