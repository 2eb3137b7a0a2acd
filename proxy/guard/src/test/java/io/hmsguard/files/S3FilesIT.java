package io.hmsguard.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.sandbox.Client;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.SharedS3;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.Database;
import org.junit.jupiter.api.Test;

class S3FilesIT {
    @Test
    void theMetastoreAndTheGuardSeeOneStore() throws Exception {
        String folder = SharedS3.newFolder();
        Database database = new Database();
        database.setName("on_s3");
        database.setLocationUri(folder);
        try (Client client = Client.connect(Metastores.onS3().port())) {
            client.api().create_database(database);
        }
        assertThat(SharedS3.files().getFileStatus(new Path(folder)).isDirectory()).isTrue();
        SharedS3.write(folder + "/a", "text");
        SharedS3.files().rename(new Path(folder + "/a"), new Path(folder + "/b"));
        assertThat(SharedS3.read(folder + "/b")).isEqualTo("text");
    }
}
