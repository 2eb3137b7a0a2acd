package io.hmsguard.sandbox.hive;

import io.hmsguard.sandbox.child.SqlPrompt;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.QueryPlan;
import org.apache.hadoop.hive.ql.processors.CommandProcessorException;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Hive's own compiler and driver against the metastore URI given. Understands {@code set NAME=VALUE}. */
public final class HivePrompt {
    private static final String SET = "set ";

    private HivePrompt() {}

    static HiveConf localConf(String metastoreUri) {
        Path folder = Path.of("").toAbsolutePath();
        HiveConf conf = new HiveConf();
        conf.set("hive.metastore.uris", metastoreUri);
        conf.set("hive.exec.scratchdir", folder + "/scratch");
        conf.set("hive.exec.local.scratchdir", folder + "/local");
        conf.set("hive.downloaded.resources.dir", folder + "/resources");
        conf.set("hadoop.tmp.dir", folder + "/hadoop");
        conf.set("hive.execution.engine", "mr");
        conf.set("mapreduce.framework.name", "local");
        conf.set("hive.exec.submit.local.task.via.child", "false");
        conf.set("hive.exec.dynamic.partition.mode", "nonstrict");
        conf.set("hive.query.results.cache.enabled", "false");
        return conf;
    }

    public static void main(String[] args) throws IOException {
        HiveConf conf = localConf(args[0]);
        SessionState.start(conf);
        SqlPrompt.serve(sql -> {
            if (sql.startsWith(SET)) {
                String[] setting = sql.substring(SET.length()).split("=", 2);
                conf.set(setting[0], setting[1]);
                return List.of();
            }
            return run(conf, sql);
        });
    }

    private static List<String> run(HiveConf conf, String sql) throws CommandProcessorException, IOException {
        conf.set("hive.query.id", QueryPlan.makeQueryId());
        IDriver driver = DriverFactory.newDriver(conf);
        try {
            driver.run(sql);
            List<String> rows = new ArrayList<>();
            while (driver.getResults(rows)) {
                // Each call appends one batch.
            }
            return rows;
        } finally {
            driver.close();
            driver.destroy();
        }
    }
}
