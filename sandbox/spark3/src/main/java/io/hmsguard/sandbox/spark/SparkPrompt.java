package io.hmsguard.sandbox.spark;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Spark in local mode against the metastore URI given, with its files in the working folder. */
public final class SparkPrompt {
    private SparkPrompt() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of("").toAbsolutePath();
        SparkSession spark = SparkSession.builder()
                .master("local[2]")
                .appName("sandbox")
                .config("spark.ui.enabled", "false")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", "2")
                .config("spark.sql.warehouse.dir", folder + "/warehouse")
                .config("spark.hadoop.hive.exec.scratchdir", folder + "/hive")
                .config("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
                .config("spark.hadoop.hive.metastore.uris", args[0])
                .enableHiveSupport()
                .getOrCreate();
        SqlPrompt.serve(sql -> spark.sql(sql).collectAsList().stream()
                .map(row -> row.mkString("\t"))
                .toList());
    }
}
