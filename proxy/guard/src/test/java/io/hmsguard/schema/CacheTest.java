package io.hmsguard.schema;

import static io.hmsguard.testing.AvroTables.columnNames;
import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.CapturedLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class CacheTest extends WithScriptedAvroTables {
    @Test
    void anOverwriteIsServedAfterOneRecheck() throws Exception {
        String name = withUrl(file("1.avsc", V1));
        assertThat(columnNames(api, name)).containsExactly("id");

        file("1.avsc", V2);
        assertThat(columnNames(api, name)).containsExactly("id");
        passRecheck();

        eventually(() -> assertThat(columnNames(api, name)).containsExactly("id", "note"));
    }

    @Test
    void aBrokenOrMissingFileLeavesTheLastGoodSchemaAndRaisesAWarning() throws Exception {
        String name = withUrl(file("1.avsc", V1));
        String good = inlined(name);
        try (CapturedLog log = new CapturedLog()) {
            file("1.avsc", V2.substring(0, 40));
            passRecheck();
            eventually(() ->
                    assertThat(log.text()).contains("1.avsc is not valid JSON", "last good version stays in service"));
            rig.admin.awaitMetric("schemas_failing", 1);
            assertThat(inlined(name)).isEqualTo(good);

            Files.delete(root.resolve("1.avsc"));
            passRecheck();
            eventually(() -> assertThat(rig.admin.get("/schemas").body()).contains(">stale<", "there is no such file"));
            assertThat(inlined(name)).isEqualTo(good);
        }

        file("1.avsc", V2);
        passRecheck();
        rig.admin.awaitMetric("schemas_failing", 0);
        assertThat(inlined(name)).contains("note");
    }

    @Test
    void dotsAndLinksLeadNowhereOutsideTheRoots() throws Exception {
        Path secret = Files.writeString(folder.resolve("secret.avsc"), V2);
        Files.writeString(Files.createDirectory(folder.resolve("schemas-other")).resolve("1.avsc"), V2);
        Files.createSymbolicLink(root.resolve("link.avsc"), secret);
        Files.createSymbolicLink(root.resolve("up"), folder);
        Files.createSymbolicLink(root.resolve("latest.avsc"), Files.writeString(root.resolve("1.avsc"), V2));

        for (String url : List.of(
                secret.toString(),
                root + "/../secret.avsc",
                root + "-other/1.avsc",
                root + "/link.avsc",
                root + "/up/secret.avsc")) {
            assertThat(inlined(withUrl("file://" + url))).as(url).isNull();
        }
        assertThat(inlined(withUrl(root + "/x/../latest.avsc"))).contains("note");
    }

    @Test
    void aRootMayItselfBeALinkAndOneThatIsRemovedStopsAtOnce() throws Exception {
        Path link = Files.createSymbolicLink(folder.resolve("link"), root);
        file("1.avsc", V2);
        String name = withUrl(link.resolve("1.avsc"));
        rig.setPolicy("version: 1\nschemas: {roots: '" + link + "', inline: true}");
        assertThat(inlined(name)).contains("note");

        rig.setPolicy("version: 1\nschemas: {roots: /elsewhere, inline: true}");
        assertThat(inlined(name)).isNull();
    }
}
