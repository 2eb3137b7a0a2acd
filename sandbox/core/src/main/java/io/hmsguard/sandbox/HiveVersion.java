package io.hmsguard.sandbox;

/** The metastore versions that the sandbox can start. The older ones are built by {@code -Pengines}. */
public enum HiveVersion {
    HIVE_2_3("sandbox/metastore2", "io.hmsguard.sandbox.metastore2.LoopbackMetastore"),
    HIVE_3_1("sandbox/metastore3", "io.hmsguard.sandbox.metastore3.LoopbackMetastore"),
    HIVE_4_0("sandbox/metastore4", "org.apache.hadoop.hive.metastore.HiveMetaStore");

    final String module;
    final String mainClass;

    HiveVersion(String module, String mainClass) {
        this.module = module;
        this.mainClass = mainClass;
    }
}
