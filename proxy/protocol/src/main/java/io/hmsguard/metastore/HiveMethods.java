package io.hmsguard.metastore;

import static io.hmsguard.metastore.HiveMethod.PlainRole.ONE_WAY;
import static io.hmsguard.metastore.HiveMethod.PlainRole.READ;
import static io.hmsguard.metastore.HiveMethod.PlainRole.READ_COLUMNS;
import static io.hmsguard.metastore.HiveMethod.PlainRole.SESSION;
import static io.hmsguard.metastore.HiveMethod.PlainRole.TOKEN;
import static io.hmsguard.metastore.HiveMethod.PlainRole.WRITE;
import static io.hmsguard.metastore.ListingUnit.NAMES;
import static io.hmsguard.metastore.ListingUnit.PARTITIONS;
import static io.hmsguard.metastore.ListingUnit.STATISTICS;
import static io.hmsguard.metastore.NamedPartitions.byName;
import static io.hmsguard.metastore.NamedPartitions.byNames;
import static io.hmsguard.metastore.NamedPartitions.byValues;
import static io.hmsguard.metastore.ReplyShape.LIST;
import static io.hmsguard.metastore.ReplyShape.OTHER;
import static io.hmsguard.metastore.ReplyShape.SPECS;
import static io.hmsguard.metastore.ReplyShape.WRAPPED_LIST;
import static io.hmsguard.metastore.ReplyShape.WRAPPED_NAMES;
import static io.hmsguard.metastore.ReplyShape.WRAPPED_SPECS;
import static io.hmsguard.metastore.Selectors.NO_MAX;
import static io.hmsguard.metastore.Selectors.all;
import static io.hmsguard.metastore.Selectors.filter;
import static io.hmsguard.metastore.Selectors.i16;
import static io.hmsguard.metastore.Selectors.i32;
import static io.hmsguard.metastore.Selectors.names;
import static io.hmsguard.metastore.Selectors.namesOr;
import static io.hmsguard.metastore.Selectors.spec;
import static io.hmsguard.metastore.WriteOperation.ADD_PARTITIONS;
import static io.hmsguard.metastore.WriteOperation.ADD_PARTITION_SPECS;
import static io.hmsguard.metastore.WriteOperation.ALLOCATE_WRITE_IDS;
import static io.hmsguard.metastore.WriteOperation.ALTER_PARTITIONS;
import static io.hmsguard.metastore.WriteOperation.ALTER_TABLE;
import static io.hmsguard.metastore.WriteOperation.COMMIT;
import static io.hmsguard.metastore.WriteOperation.CREATE_TABLE;
import static io.hmsguard.metastore.WriteOperation.DROP_DATABASE;
import static io.hmsguard.metastore.WriteOperation.DROP_PARTITION;
import static io.hmsguard.metastore.WriteOperation.DROP_PARTITIONS;
import static io.hmsguard.metastore.WriteOperation.DROP_TABLE;
import static io.hmsguard.metastore.WriteOperation.EXCHANGE;
import static io.hmsguard.metastore.WriteOperation.INSERT_EVENT;
import static io.hmsguard.metastore.WriteOperation.PREVIEW_TABLE;
import static io.hmsguard.metastore.WriteOperation.TRUNCATE;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.hmsguard.wire.Struct;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The catalogue: one row for each method of Hive 2.3 to 4.1. A test holds it to those releases' own classes.
 *
 * <p>A row has the method's name; the first major version that has it; the field of its {@code MetaException}, by which
 * it is refused; where it names its table; and what it does. The field is 0 for a method that is refused by Thrift's own
 * error: it declares no {@code MetaException}, or versions differ on the field, or Spark would hide the message.
 */
public final class HiveMethods {
    private static final @Nullable TableLocator NO_TABLE = null;
    private static final TableLocator ARGUMENTS = at(0, 1, 2);
    private static final TableLocator REQUEST = ARGUMENTS.in(1);
    private static final TableLocator CATALOG_FIRST = at(1, 2, 3).in(1);
    private static final TableLocator TABLE = at(17, 2, 1).in(1);
    private static final TableLocator PARTITION = at(9, 2, 3).in(1);

    // spotless:off
    public static final List<HiveMethod> ALL = List.of(
        row("abort_Compactions",                                     4, 0, NO_TABLE,                WRITE),
        row("abort_txn",                                             2, 0, NO_TABLE,                WRITE),
        row("abort_txns",                                            2, 0, NO_TABLE,                WRITE),
        row("add_check_constraint",                                  3, 2, NO_TABLE,                WRITE),
        row("add_default_constraint",                                3, 2, NO_TABLE,                WRITE),
        row("add_dynamic_partitions",                                2, 0, NO_TABLE,                WRITE),
        row("add_foreign_key",                                       2, 2, NO_TABLE,                WRITE),
        row("add_index",                                             2, 3, at(16, 2, 1).in(2),      WRITE),
        row("add_master_key",                                        2, 1, NO_TABLE,                WRITE),
        row("add_not_null_constraint",                               3, 2, NO_TABLE,                WRITE),
        row("add_package",                                           4, 1, NO_TABLE,                WRITE),
        row("add_partition",                                         2, 3, PARTITION,               stores(ADD_PARTITIONS, 1)),
        row("add_partition_with_environment_context",                2, 3, PARTITION,               stores(ADD_PARTITIONS, 1)),
        row("add_partitions",                                        2, 3, PARTITION,               stores(ADD_PARTITIONS, 1)),
        row("add_partitions_pspec",                                  2, 3, at(6, 1, 2).in(1),       stores(ADD_PARTITION_SPECS, 1)),
        row("add_partitions_req",                                    2, 3, at(6, 1, 2).in(1),       stores(ADD_PARTITIONS, 1, 3)),
        row("add_primary_key",                                       2, 2, NO_TABLE,                WRITE),
        row("add_replication_metrics",                               4, 1, NO_TABLE,                WRITE),
        row("add_runtime_stats",                                     3, 1, NO_TABLE,                WRITE),
        row("add_schema_version",                                    3, 3, NO_TABLE,                WRITE),
        row("add_serde",                                             3, 2, NO_TABLE,                WRITE),
        row("add_token",                                             2, 0, NO_TABLE,                WRITE),
        row("add_unique_constraint",                                 3, 2, NO_TABLE,                WRITE),
        row("add_write_ids_to_min_history",                          4, 1, NO_TABLE,                WRITE),
        row("add_write_notification_log",                            4, 0, NO_TABLE,                WRITE),
        row("add_write_notification_log_in_batch",                   4, 0, NO_TABLE,                WRITE),
        row("aliveSince",                                            2, 0, NO_TABLE,                READ),
        row("allocate_table_write_ids",                              3, 3, REQUEST,                 does(ALLOCATE_WRITE_IDS)),
        row("alter_catalog",                                         3, 3, NO_TABLE,                WRITE),
        row("alter_database",                                        2, 1, NO_TABLE,                WRITE),
        row("alter_database_req",                                    4, 1, NO_TABLE,                WRITE),
        row("alter_dataconnector_req",                               4, 1, NO_TABLE,                WRITE),
        row("alter_function",                                        2, 2, NO_TABLE,                WRITE),
        row("alter_index",                                           2, 2, ARGUMENTS,               WRITE),
        row("alter_ischema",                                         3, 2, NO_TABLE,                WRITE),
        row("alter_partition",                                       2, 2, ARGUMENTS,               stores(ALTER_PARTITIONS, 3)),
        row("alter_partition_with_environment_context",              2, 2, ARGUMENTS,               stores(ALTER_PARTITIONS, 3)),
        row("alter_partitions",                                      2, 2, ARGUMENTS,               stores(ALTER_PARTITIONS, 3)),
        row("alter_partitions_req",                                  4, 2, CATALOG_FIRST,           stores(ALTER_PARTITIONS, 1, 4)),
        row("alter_partitions_with_environment_context",             2, 2, ARGUMENTS,               stores(ALTER_PARTITIONS, 3)),
        row("alter_resource_plan",                                   3, 3, NO_TABLE,                WRITE),
        row("alter_table",                                           2, 2, ARGUMENTS,               stores(ALTER_TABLE, 3)),
        row("alter_table_req",                                       4, 2, CATALOG_FIRST,           stores(ALTER_TABLE, 1, 4)),
        row("alter_table_with_cascade",                              2, 2, ARGUMENTS,               stores(ALTER_TABLE, 3)),
        row("alter_table_with_environment_context",                  2, 2, ARGUMENTS,               stores(ALTER_TABLE, 3)),
        row("alter_wm_pool",                                         3, 4, NO_TABLE,                WRITE),
        row("alter_wm_trigger",                                      3, 3, NO_TABLE,                WRITE),
        row("append_partition",                                      2, 3, ARGUMENTS,               does(ADD_PARTITIONS, byValues(3))),
        row("append_partition_by_name",                              2, 3, ARGUMENTS,               does(ADD_PARTITIONS, byName(3))),
        row("append_partition_by_name_with_environment_context",     2, 3, ARGUMENTS,               does(ADD_PARTITIONS, byName(3))),
        row("append_partition_req",                                  4, 3, CATALOG_FIRST,           does(ADD_PARTITIONS, byName(4).and(byValues(5)))),
        row("append_partition_with_environment_context",             2, 3, ARGUMENTS,               does(ADD_PARTITIONS, byValues(3))),
        row("cache_file_metadata",                                   2, 0, REQUEST,                 WRITE),
        row("cancel_delegation_token",                               2, 1, NO_TABLE,                TOKEN),
        row("check_lock",                                            2, 0, NO_TABLE,                WRITE),
        row("clear_file_metadata",                                   2, 0, NO_TABLE,                WRITE),
        row("cm_recycle",                                            3, 1, NO_TABLE,                WRITE),
        row("commit_txn",                                            2, 0, NO_TABLE,                does(COMMIT)),
        row("compact",                                               2, 0, REQUEST,                 WRITE),
        row("compact2",                                              2, 0, REQUEST,                 WRITE),
        row("create_catalog",                                        3, 3, NO_TABLE,                WRITE),
        row("create_database",                                       2, 3, NO_TABLE,                WRITE),
        row("create_database_req",                                   4, 3, NO_TABLE,                WRITE),
        row("create_dataconnector_req",                              4, 3, NO_TABLE,                WRITE),
        row("create_function",                                       2, 3, NO_TABLE,                WRITE),
        row("create_ischema",                                        3, 3, NO_TABLE,                WRITE),
        row("create_or_drop_wm_trigger_to_pool_mapping",             3, 4, NO_TABLE,                WRITE),
        row("create_or_update_wm_mapping",                           3, 4, NO_TABLE,                WRITE),
        row("create_resource_plan",                                  3, 3, NO_TABLE,                WRITE),
        row("create_role",                                           2, 1, NO_TABLE,                WRITE),
        row("create_stored_procedure",                               4, 2, NO_TABLE,                WRITE),
        row("create_table",                                          2, 3, TABLE,                   stores(CREATE_TABLE, 1)),
        row("create_table_req",                                      4, 3, TABLE.in(1, 1),          stores(CREATE_TABLE, 1, 1)),
        row("create_table_with_constraints",                         2, 3, TABLE,                   stores(CREATE_TABLE, 1)),
        row("create_table_with_environment_context",                 2, 3, TABLE,                   stores(CREATE_TABLE, 1)),
        row("create_type",                                           2, 3, NO_TABLE,                WRITE),
        row("create_wm_pool",                                        3, 4, NO_TABLE,                WRITE),
        row("create_wm_trigger",                                     3, 4, NO_TABLE,                WRITE),
        row("delete_column_statistics_req",                          4, 2, CATALOG_FIRST,           WRITE),
        row("delete_partition_column_statistics",                    2, 2, ARGUMENTS,               WRITE),
        row("delete_table_column_statistics",                        2, 2, ARGUMENTS,               WRITE),
        row("drop_catalog",                                          3, 3, NO_TABLE,                WRITE),
        row("drop_constraint",                                       2, 2, at(4, 1, 2).in(1),       WRITE),
        row("drop_database",                                         2, 3, NO_TABLE,                does(DROP_DATABASE)),
        row("drop_database_req",                                     4, 3, NO_TABLE,                does(DROP_DATABASE)),
        row("drop_dataconnector_req",                                4, 3, NO_TABLE,                WRITE),
        row("drop_function",                                         2, 2, NO_TABLE,                WRITE),
        row("drop_index_by_name",                                    2, 2, ARGUMENTS,               WRITE),
        row("drop_ischema",                                          3, 3, NO_TABLE,                WRITE),
        row("drop_package",                                          4, 1, NO_TABLE,                WRITE),
        row("drop_partition",                                        2, 2, ARGUMENTS,               does(DROP_PARTITION, byValues(3))),
        row("drop_partition_by_name",                                2, 2, ARGUMENTS,               does(DROP_PARTITION, byName(3))),
        row("drop_partition_by_name_with_environment_context",       2, 2, ARGUMENTS,               does(DROP_PARTITION, byName(3))),
        row("drop_partition_req",                                    4, 2, CATALOG_FIRST,           does(DROP_PARTITION, byName(4).and(byValues(5)))),
        row("drop_partition_with_environment_context",               2, 2, ARGUMENTS,               does(DROP_PARTITION, byValues(3))),
        row("drop_partitions_req",                                   2, 2, at(9, 1, 2).in(1),       does(DROP_PARTITIONS, byNames(1).in(3))),
        row("drop_resource_plan",                                    3, 3, NO_TABLE,                WRITE),
        row("drop_role",                                             2, 1, NO_TABLE,                WRITE),
        row("drop_schema_version",                                   3, 2, NO_TABLE,                WRITE),
        row("drop_stored_procedure",                                 4, 1, NO_TABLE,                WRITE),
        row("drop_table",                                            2, 2, ARGUMENTS,               does(DROP_TABLE)),
        row("drop_table_req",                                        4, 2, CATALOG_FIRST,           does(DROP_TABLE)),
        row("drop_table_with_environment_context",                   2, 2, ARGUMENTS,               does(DROP_TABLE)),
        row("drop_type",                                             2, 1, NO_TABLE,                WRITE),
        row("drop_wm_mapping",                                       3, 3, NO_TABLE,                WRITE),
        row("drop_wm_pool",                                          3, 3, NO_TABLE,                WRITE),
        row("drop_wm_trigger",                                       3, 3, NO_TABLE,                WRITE),
        row("exchange_partition",                                    2, 1, at(0, 2, 3),             does(EXCHANGE)),
        row("exchange_partitions",                                   2, 1, at(0, 2, 3),             does(EXCHANGE)),
        row("fetch_partition_names_req",                             4, 2, CATALOG_FIRST,           lists(NAMES, all(), i16(4), ReplyShape.NAMES)),
        row("find_columns_with_stats",                               4, 0, at(0, 2, 3).in(1),       READ),
        row("find_next_compact",                                     4, 1, NO_TABLE,                WRITE),
        row("find_next_compact2",                                    4, 1, NO_TABLE,                WRITE),
        row("find_package",                                          4, 1, NO_TABLE,                READ),
        row("fire_listener_event",                                   2, 0, at(6, 3, 4).in(1),       does(INSERT_EVENT, byValues(5).and(byValues(5).in(2, 2)))),
        row("flushCache",                                            2, 0, NO_TABLE,                SESSION),
        row("get_active_resource_plan",                              3, 1, NO_TABLE,                READ),
        row("get_aggr_stats_for",                                    2, 2, at(5, 1, 2).in(1),       READ),
        row("get_all_databases",                                     2, 1, NO_TABLE,                READ),
        row("get_all_functions",                                     2, 1, NO_TABLE,                READ),
        row("get_all_materialized_view_objects_for_rewriting",       4, 1, NO_TABLE,                READ),
        row("get_all_packages",                                      4, 1, NO_TABLE,                READ),
        row("get_all_resource_plans",                                3, 1, NO_TABLE,                READ),
        row("get_all_stored_procedures",                             4, 1, NO_TABLE,                READ),
        row("get_all_table_constraints",                             4, 1, at(3, 1, 2).in(1),       READ),
        row("get_all_tables",                                        2, 1, NO_TABLE,                READ),
        row("get_all_token_identifiers",                             2, 0, NO_TABLE,                READ),
        row("get_all_write_event_info",                              4, 1, at(0, 2, 3).in(1),       READ),
        row("get_catalog",                                           3, 2, NO_TABLE,                READ),
        row("get_catalogs",                                          3, 1, NO_TABLE,                READ),
        row("get_check_constraints",                                 3, 1, CATALOG_FIRST,           READ),
        row("get_config_value",                                      2, 0, NO_TABLE,                READ),
        row("get_current_notificationEventId",                       2, 0, NO_TABLE,                READ),
        row("get_database",                                          2, 2, NO_TABLE,                READ),
        row("get_database_req",                                      4, 2, NO_TABLE,                READ),
        row("get_databases",                                         2, 1, NO_TABLE,                READ),
        row("get_databases_req",                                     4, 1, NO_TABLE,                READ),
        row("get_dataconnector_req",                                 4, 2, NO_TABLE,                READ),
        row("get_dataconnectors",                                    4, 1, NO_TABLE,                READ),
        row("get_default_constraints",                               3, 1, CATALOG_FIRST,           READ),
        row("get_delegation_token",                                  2, 1, NO_TABLE,                TOKEN),
        row("get_fields",                                            2, 1, ARGUMENTS,               READ_COLUMNS),
        row("get_fields_req",                                        4, 1, CATALOG_FIRST,           READ_COLUMNS),
        row("get_fields_with_environment_context",                   2, 1, ARGUMENTS,               READ_COLUMNS),
        row("get_file_metadata",                                     2, 0, NO_TABLE,                READ),
        row("get_file_metadata_by_expr",                             2, 0, NO_TABLE,                READ),
        row("get_foreign_keys",                                      2, 1, NO_TABLE,                READ),
        row("get_function",                                          2, 1, NO_TABLE,                READ),
        row("get_functions",                                         2, 1, NO_TABLE,                READ),
        row("get_functions_req",                                     4, 1, NO_TABLE,                READ),
        row("get_index_by_name",                                     2, 1, ARGUMENTS,               READ),
        row("get_index_names",                                       2, 1, ARGUMENTS,               READ),
        row("get_indexes",                                           2, 2, ARGUMENTS,               READ),
        row("get_ischema",                                           3, 2, NO_TABLE,                READ),
        row("get_latest_committed_compaction_info",                  4, 0, REQUEST,                 READ),
        row("get_latest_txnid_in_conflict",                          4, 1, NO_TABLE,                READ),
        row("get_lock_materialization_rebuild",                      3, 0, ARGUMENTS,               WRITE),
        row("get_master_keys",                                       2, 0, NO_TABLE,                READ),
        row("get_materialization_invalidation_info",                 3, 1, CATALOG_FIRST,           READ),
        row("get_materialized_views_for_rewriting",                  3, 1, NO_TABLE,                READ),
        row("get_max_allocated_table_write_id",                      4, 1, REQUEST,                 READ),
        row("get_metastore_db_uuid",                                 3, 1, NO_TABLE,                READ),
        row("get_next_notification",                                 2, 0, NO_TABLE,                READ),
        row("get_not_null_constraints",                              3, 1, CATALOG_FIRST,           READ),
        row("get_notification_events_count",                         3, 0, NO_TABLE,                READ),
        row("get_num_partitions_by_filter",                          2, 1, ARGUMENTS,               READ),
        row("get_open_txns",                                         2, 0, NO_TABLE,                READ),
        row("get_open_txns_info",                                    2, 0, NO_TABLE,                READ),
        row("get_open_txns_req",                                     4, 0, NO_TABLE,                READ),
        row("get_part_specs_by_filter",                              2, 1, ARGUMENTS,               lists(PARTITIONS, filter(3), i32(4), SPECS)),
        row("get_partition",                                         2, 1, ARGUMENTS,               READ),
        row("get_partition_by_name",                                 2, 1, ARGUMENTS,               READ),
        row("get_partition_column_statistics",                       2, 2, ARGUMENTS,               READ),
        row("get_partition_names",                                   2, 0, ARGUMENTS,               lists(NAMES, all(), i16(3), ReplyShape.NAMES)),
        row("get_partition_names_ps",                                2, 1, ARGUMENTS,               lists(NAMES, spec(3), i16(4), ReplyShape.NAMES)),
        row("get_partition_names_ps_req",                            4, 1, CATALOG_FIRST,           lists(NAMES, spec(4), i16(5), WRAPPED_NAMES)),
        row("get_partition_names_req",                               4, 1, at(6, 1, 2).in(1),       lists(NAMES, Selectors::expression, NO_MAX, ReplyShape.NAMES)),
        row("get_partition_req",                                     4, 1, CATALOG_FIRST,           READ),
        row("get_partition_values",                                  2, 1, at(9, 1, 2).in(1),       lists(NAMES, Selectors::keyValues, Selectors::maxValues, WRAPPED_LIST)),
        row("get_partition_with_auth",                               2, 1, ARGUMENTS,               READ),
        row("get_partitions",                                        2, 2, ARGUMENTS,               lists(PARTITIONS, all(), i16(3), LIST)),
        row("get_partitions_by_expr",                                2, 1, at(6, 1, 2).in(1),       lists(PARTITIONS, Selectors::expression, NO_MAX, WRAPPED_LIST)),
        row("get_partitions_by_filter",                              2, 0, ARGUMENTS,               lists(PARTITIONS, filter(3), i16(4), LIST)),
        row("get_partitions_by_filter_req",                          4, 1, CATALOG_FIRST,           lists(PARTITIONS, filter(4), i16(5), LIST)),
        row("get_partitions_by_names",                               2, 1, ARGUMENTS,               lists(PARTITIONS, names(3), NO_MAX, LIST)),
        row("get_partitions_by_names_req",                           4, 1, REQUEST,                 lists(PARTITIONS, names(3), NO_MAX, WRAPPED_LIST)),
        row("get_partitions_ps",                                     2, 1, ARGUMENTS,               lists(PARTITIONS, spec(3), i16(4), LIST)),
        row("get_partitions_ps_with_auth",                           2, 2, ARGUMENTS,               lists(PARTITIONS, spec(3), i16(4), LIST)),
        row("get_partitions_ps_with_auth_req",                       4, 1, CATALOG_FIRST,           lists(PARTITIONS, namesOr(13, spec(4)), i16(5), WRAPPED_LIST)),
        row("get_partitions_pspec",                                  2, 2, ARGUMENTS,               lists(PARTITIONS, all(), i32(3), SPECS)),
        row("get_partitions_req",                                    4, 2, CATALOG_FIRST,           lists(PARTITIONS, all(), i16(4), WRAPPED_LIST)),
        row("get_partitions_spec_by_expr",                           4, 1, at(6, 1, 2).in(1),       lists(PARTITIONS, Selectors::expression, NO_MAX, WRAPPED_SPECS)),
        row("get_partitions_statistics_req",                         2, 2, at(5, 1, 2).in(1),       lists(STATISTICS, names(4), NO_MAX, OTHER)),
        row("get_partitions_with_auth",                              2, 2, ARGUMENTS,               lists(PARTITIONS, all(), i16(3), LIST)),
        row("get_partitions_with_specs",                             4, 1, CATALOG_FIRST,           lists(PARTITIONS, Selectors::filterSpec, NO_MAX, WRAPPED_SPECS)),
        row("get_primary_keys",                                      2, 1, at(3, 1, 2).in(1),       READ),
        row("get_principals_in_role",                                2, 1, NO_TABLE,                READ),
        row("get_privilege_set",                                     2, 1, NO_TABLE,                READ),
        row("get_properties",                                        4, 1, NO_TABLE,                READ),
        row("get_replication_metrics",                               4, 1, NO_TABLE,                READ),
        row("get_resource_plan",                                     3, 2, NO_TABLE,                READ),
        row("get_role_grants_for_principal",                         2, 1, NO_TABLE,                READ),
        row("get_role_names",                                        2, 1, NO_TABLE,                READ),
        row("get_runtime_stats",                                     3, 1, NO_TABLE,                READ),
        row("get_scheduled_query",                                   4, 1, NO_TABLE,                READ),
        row("get_schema",                                            2, 1, ARGUMENTS,               READ_COLUMNS),
        row("get_schema_all_versions",                               3, 2, NO_TABLE,                READ),
        row("get_schema_latest_version",                             3, 2, NO_TABLE,                READ),
        row("get_schema_req",                                        4, 1, CATALOG_FIRST,           READ_COLUMNS),
        row("get_schema_version",                                    3, 2, NO_TABLE,                READ),
        row("get_schema_with_environment_context",                   2, 1, ARGUMENTS,               READ_COLUMNS),
        row("get_schemas_by_cols",                                   3, 1, NO_TABLE,                READ),
        row("get_serde",                                             3, 2, NO_TABLE,                READ),
        row("get_stored_procedure",                                  4, 1, NO_TABLE,                READ),
        row("get_table",                                             2, 1, ARGUMENTS,               tables(0)),
        row("get_table_column_statistics",                           2, 2, ARGUMENTS,               READ),
        row("get_table_meta",                                        2, 1, NO_TABLE,                READ),
        row("get_table_names_by_filter",                             2, 1, NO_TABLE,                READ),
        row("get_table_objects_by_name",                             2, 0, NO_TABLE,                tables(0)),
        row("get_table_objects_by_name_req",                         2, 1, NO_TABLE,                tables(0, 1)),
        row("get_table_req",                                         2, 1, at(4, 1, 2).in(1),       tables(0, 1)),
        row("get_table_statistics_req",                              2, 2, at(4, 1, 2).in(1),       READ),
        row("get_tables",                                            2, 1, NO_TABLE,                READ),
        row("get_tables_by_type",                                    2, 1, NO_TABLE,                READ),
        row("get_tables_ext",                                        4, 1, NO_TABLE,                READ),
        row("get_token",                                             2, 0, NO_TABLE,                READ),
        row("get_triggers_for_resourceplan",                         3, 2, NO_TABLE,                READ),
        row("get_type",                                              2, 1, NO_TABLE,                READ),
        row("get_type_all",                                          2, 1, NO_TABLE,                READ),
        row("get_unique_constraints",                                3, 1, CATALOG_FIRST,           READ),
        row("get_valid_write_ids",                                   3, 2, NO_TABLE,                READ),
        row("getCounter",                                            2, 0, NO_TABLE,                READ),
        row("getCounters",                                           2, 0, NO_TABLE,                READ),
        row("getCpuProfile",                                         2, 0, NO_TABLE,                READ),
        row("getMetaConf",                                           2, 1, NO_TABLE,                READ),
        row("getName",                                               2, 0, NO_TABLE,                READ),
        row("getOption",                                             2, 0, NO_TABLE,                READ),
        row("getOptions",                                            2, 0, NO_TABLE,                READ),
        row("getStatus",                                             2, 0, NO_TABLE,                READ),
        row("getStatusDetails",                                      2, 0, NO_TABLE,                READ),
        row("getVersion",                                            2, 0, NO_TABLE,                READ),
        row("grant_privileges",                                      2, 1, NO_TABLE,                WRITE),
        row("grant_revoke_privileges",                               2, 1, NO_TABLE,                WRITE),
        row("grant_revoke_role",                                     2, 1, NO_TABLE,                WRITE),
        row("grant_role",                                            2, 1, NO_TABLE,                WRITE),
        row("heartbeat",                                             2, 0, NO_TABLE,                WRITE),
        row("heartbeat_lock_materialization_rebuild",                3, 0, ARGUMENTS,               WRITE),
        row("heartbeat_txn_range",                                   2, 0, NO_TABLE,                WRITE),
        row("isPartitionMarkedForEvent",                             2, 1, ARGUMENTS,               READ),
        row("list_privileges",                                       2, 1, NO_TABLE,                READ),
        row("list_roles",                                            2, 1, NO_TABLE,                READ),
        row("lock",                                                  2, 0, NO_TABLE,                WRITE),
        row("map_schema_version_to_serde",                           3, 2, NO_TABLE,                WRITE),
        row("mark_cleaned",                                          4, 1, at(0, 2, 3).in(1),       WRITE),
        row("mark_compacted",                                        4, 1, at(0, 2, 3).in(1),       WRITE),
        row("mark_failed",                                           4, 1, at(0, 2, 3).in(1),       WRITE),
        row("mark_refused",                                          4, 1, at(0, 2, 3).in(1),       WRITE),
        row("markPartitionForEvent",                                 2, 1, ARGUMENTS,               WRITE),
        row("open_txns",                                             2, 0, NO_TABLE,                WRITE),
        row("partition_name_has_valid_characters",                   2, 1, NO_TABLE,                READ),
        row("partition_name_to_spec",                                2, 1, NO_TABLE,                READ),
        row("partition_name_to_vals",                                2, 1, NO_TABLE,                READ),
        row("put_file_metadata",                                     2, 0, NO_TABLE,                WRITE),
        row("refresh_privileges",                                    3, 1, NO_TABLE,                WRITE),
        row("reinitialize",                                          2, 0, NO_TABLE,                ONE_WAY),
        row("remove_compaction_metrics_data",                        4, 1, REQUEST,                 WRITE),
        row("remove_master_key",                                     2, 0, NO_TABLE,                WRITE),
        row("remove_token",                                          2, 0, NO_TABLE,                WRITE),
        row("rename_partition",                                      2, 2, ARGUMENTS,               renames(byValues(3), 4)),
        row("rename_partition_req",                                  4, 2, CATALOG_FIRST,           renames(byValues(4), 1, 5)),
        row("renew_delegation_token",                                2, 1, NO_TABLE,                TOKEN),
        row("repl_tbl_writeid_state",                                3, 0, at(0, 4, 5).in(1),       WRITE),
        row("revoke_privileges",                                     2, 1, NO_TABLE,                WRITE),
        row("revoke_role",                                           2, 1, NO_TABLE,                WRITE),
        row("scheduled_query_maintenance",                           4, 1, NO_TABLE,                WRITE),
        row("scheduled_query_poll",                                  4, 1, NO_TABLE,                WRITE),
        row("scheduled_query_progress",                              4, 1, NO_TABLE,                WRITE),
        row("seed_txn_id",                                           4, 1, NO_TABLE,                WRITE),
        row("seed_write_id",                                         4, 1, REQUEST,                 WRITE),
        row("set_aggr_stats_for",                                    2, 3, NO_TABLE,                WRITE),
        row("set_hadoop_jobid",                                      4, 0, NO_TABLE,                WRITE),
        row("set_properties",                                        4, 1, NO_TABLE,                WRITE),
        row("set_schema_version_state",                              3, 3, NO_TABLE,                WRITE),
        row("set_ugi",                                               2, 1, NO_TABLE,                SESSION),
        row("setMetaConf",                                           2, 1, NO_TABLE,                SESSION),
        row("setOption",                                             2, 0, NO_TABLE,                WRITE),
        row("show_compact",                                          2, 0, NO_TABLE,                READ),
        row("show_locks",                                            2, 0, REQUEST,                 READ),
        row("shutdown",                                              2, 0, NO_TABLE,                ONE_WAY),
        row("submit_for_cleanup",                                    4, 1, REQUEST,                 WRITE),
        row("translate_table_dryrun",                                4, 3, TABLE.in(1, 1),          stores(PREVIEW_TABLE, 1, 1)),
        row("truncate_table",                                        3, 1, ARGUMENTS,               does(TRUNCATE, byNames(3))),
        row("truncate_table_req",                                    4, 1, REQUEST,                 does(TRUNCATE, byNames(3))),
        row("unlock",                                                2, 0, NO_TABLE,                WRITE),
        row("update_compaction_metrics_data",                        4, 1, REQUEST,                 WRITE),
        row("update_compactor_state",                                4, 0, at(0, 2, 3).in(1),       WRITE),
        row("update_creation_metadata",                              3, 1, at(1, 2, 3),             WRITE),
        row("update_master_key",                                     2, 2, NO_TABLE,                WRITE),
        row("update_partition_column_statistics",                    2, 3, at(6, 2, 3).in(1, 1),    WRITE),
        row("update_partition_column_statistics_req",                4, 3, NO_TABLE,                WRITE),
        row("update_table_column_statistics",                        2, 3, at(6, 2, 3).in(1, 1),    WRITE),
        row("update_table_column_statistics_req",                    4, 3, NO_TABLE,                WRITE),
        row("update_transaction_statistics",                         4, 1, NO_TABLE,                WRITE),
        row("validate_resource_plan",                                3, 2, NO_TABLE,                READ));
    // spotless:on

    private static final Map<String, HiveMethod> BY_NAME = Maps.uniqueIndex(ALL, HiveMethod::name);

    private HiveMethods() {}

    /** A method that is newer than the catalogue is taken for a write. */
    public static HiveMethod named(String name) {
        HiveMethod known = BY_NAME.get(name);
        return known != null ? known : row(name, Integer.MAX_VALUE, 0, NO_TABLE, WRITE);
    }

    private static HiveMethod row(
            String name, int since, int errorField, @Nullable TableLocator table, HiveMethod.Role role) {
        return new HiveMethod(name, since, errorField, table, role);
    }

    /** Takes the field ids of the catalog, the database and the table. A catalog of 0 means that there is no such field. */
    private static TableLocator at(int catalog, int database, int table) {
        return new TableLocator(List.of(), new TableFields(catalog == 0 ? TableFields.NONE : catalog, database, table));
    }

    private static HiveMethod.Role lists(
            ListingUnit unit, Function<Struct, Selector> selector, ToLongFunction<Struct> max, ReplyShape reply) {
        return new HiveMethod.ListsPartitions(unit, selector, max, reply);
    }

    private static HiveMethod.Role tables(int... path) {
        return new HiveMethod.ReadsTables(Ints.asList(path));
    }

    private static HiveMethod.Role does(WriteOperation operation) {
        return does(operation, NamedPartitions.NONE);
    }

    private static HiveMethod.Role does(WriteOperation operation, NamedPartitions partitions) {
        return new HiveMethod.Writes(operation, partitions, List.of());
    }

    private static HiveMethod.Role stores(WriteOperation operation, int... path) {
        return new HiveMethod.Writes(operation, NamedPartitions.NONE, Ints.asList(path));
    }

    private static HiveMethod.Role renames(NamedPartitions from, int... path) {
        return new HiveMethod.Writes(WriteOperation.RENAME_PARTITION, from, Ints.asList(path));
    }
}
