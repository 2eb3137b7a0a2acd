package io.hmsguard.benchmarks;

import io.hmsguard.sandbox.SampleTable;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesExtRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.NotificationEventRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsStatsRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/**
 * Something that can hurt a metastore.
 *
 * @param user a "#" in it stands for the client's number
 * @param rows how many each reply must have, or {@link #ANY}
 */
record Workload(String name, String about, int clients, String user, Style style, long rows, Sender request) {
    static final long ANY = -1;
    static final String PACED_USER = "etl";

    private static final short ALL = -1;
    private static final String DB = "risk";
    private static final String LARGE = Warehouse.LARGE.name();

    enum Style {
        ONCE,
        LOOP,
        /** The client sends its call, and reads the reply only much later. */
        STALL
    }

    interface Sender {
        void send(ThriftHiveMetastore.Client api, int client) throws TException;
    }

    static List<Workload> all(Path warehouse) {
        SampleTable statistics = OverloadData.WITH_STATISTICS;
        List<String> columns =
                statistics.fields().stream().map(FieldSchema::getName).toList();
        String wide = OverloadData.WIDE_PARTITIONS.name();
        Sender thousand = (api, client) -> api.send_get_partitions_by_filter(DB, LARGE, days(client, 1000), ALL);
        return List.of(
                new Workload(
                        "statistics",
                        "statistics of 9,000 partitions and 100 columns",
                        1,
                        "job",
                        Style.ONCE,
                        9000,
                        (api, client) -> api.send_get_partitions_statistics_req(new PartitionsStatsRequest(
                                DB, statistics.name(), columns, statistics.partitionNames()))),
                new Workload(
                        "events",
                        "200,000 events of 3 KB",
                        1,
                        "job",
                        Style.ONCE,
                        OverloadData.EVENTS,
                        (api, client) -> api.send_get_next_notification(new NotificationEventRequest(0))),
                new Workload(
                        "wide-partitions",
                        "9,000 partitions of 20 KB",
                        3,
                        "user#",
                        Style.ONCE,
                        9000,
                        (api, client) -> api.send_get_partitions(DB, wide, ALL)),
                new Workload(
                        "paced-filters",
                        "a filter that matches 200,000 partitions, paced",
                        2,
                        PACED_USER,
                        Style.ONCE,
                        200_000,
                        (api, client) -> api.send_get_partitions_by_filter(DB, LARGE, "day > \"" + client + "\"", ALL)),
                new Workload(
                        "listings-one-user",
                        "1,000 partitions, looped by one user",
                        64,
                        "job",
                        Style.LOOP,
                        1000,
                        thousand),
                new Workload(
                        "listings-64-users",
                        "1,000 partitions, looped by 64 users",
                        64,
                        "user#",
                        Style.LOOP,
                        1000,
                        thousand),
                new Workload(
                        "names",
                        "200,000 partition names",
                        64,
                        "user#",
                        Style.ONCE,
                        200_000,
                        (api, client) -> api.send_get_partition_names(DB, LARGE, ALL)),
                new Workload(
                        "tables",
                        "2,000 tables of 300 columns by name",
                        3,
                        "user#",
                        Style.ONCE,
                        OverloadData.TABLES,
                        (api, client) -> {
                            GetTablesRequest request = new GetTablesRequest("many");
                            request.setTblNames(OverloadData.wideTables());
                            api.send_get_table_objects_by_name_req(request);
                        }),
                new Workload("get-table", "get_table, looped by one job", 64, "job", Style.LOOP, ANY, (api, client) -> {
                    // Each asks differently, so that the guard cannot send one call for several.
                    GetTableRequest request = new GetTableRequest(DB, OverloadData.ORDINARY.name());
                    request.setProcessorIdentifier("connection " + client);
                    api.send_get_table_req(request);
                }),
                new Workload(
                        "tables-ext",
                        "get_tables_ext of those 2,000 tables",
                        3,
                        "user#",
                        Style.ONCE,
                        OverloadData.TABLES,
                        (api, client) -> {
                            GetTablesExtRequest request = new GetTablesExtRequest("hive", "many", "wide_*", 1);
                            request.setLimit(-1);
                            request.setProcessorCapabilities(List.of("EXTREAD"));
                            api.send_get_tables_ext(request);
                        }),
                new Workload(
                        "show-tables",
                        "the names of those 2,000 tables",
                        16,
                        "user#",
                        Style.ONCE,
                        OverloadData.TABLES,
                        (api, client) -> api.send_get_tables("many", "wide_*")),
                new Workload(
                        "functions",
                        "all 10,000 functions",
                        64,
                        "user#",
                        Style.ONCE,
                        OverloadData.FUNCTIONS,
                        (api, client) -> api.send_get_all_functions()),
                new Workload(
                        "counts",
                        "a count that reads 200,000 partitions",
                        64,
                        "user#",
                        Style.ONCE,
                        ANY,
                        (api, client) -> api.send_get_num_partitions_by_filter(
                                DB, LARGE, "day > \"" + SampleTable.day(client) + "\"")),
                new Workload(
                        "add-partitions", "a write of 200 partitions", 32, "user#", Style.ONCE, ANY, (api, client) -> {
                            String desk = "new" + client + "_" + System.nanoTime();
                            api.send_add_partitions(IntStream.range(0, 200)
                                    .mapToObj(day -> OverloadData.TEMPLATE.toPartition(
                                            List.of(desk, SampleTable.day(day)), warehouse))
                                    .toList());
                        }),
                new Workload(
                        "whole-reads",
                        "1,500 partitions of 20 KB, by a spec that cannot be split",
                        24,
                        "user#",
                        Style.ONCE,
                        1500,
                        (api, client) ->
                                api.send_get_partitions_ps(DB, wide, List.of("desk0" + client % 6 + "_"), ALL)),
                new Workload(
                        "stalled-readers",
                        "750 partitions of 20 KB, and the client stops reading",
                        48,
                        "user#",
                        Style.STALL,
                        750,
                        (api, client) -> api.send_get_partitions(DB, wide, (short) 750)));
    }

    /** Returns a filter for so many partitions of one desk. */
    static String days(int desk, int days) {
        return "desk = \"%s\" and day < \"%s\"".formatted(SampleTable.desk(desk), SampleTable.day(days));
    }

    static String onePartition(int desk, int day) {
        return "desk = \"%s\" and day = \"%s\"".formatted(SampleTable.desk(desk), SampleTable.day(day));
    }
}
