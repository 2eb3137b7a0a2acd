package io.hmsguard.schema;

import static io.hmsguard.testing.Refusals.assertRefused;
import static io.hmsguard.testing.Schemas.LITERAL_KEY;
import static io.hmsguard.testing.Schemas.URL_KEY;
import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.GatedTables;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code EvolutionEnginesIT} holds these verdicts against real engines. */
class SchemaUrlTest {
    @Test
    void aNewUrlMustBeOneThatEnginesOpen() throws Exception {
        try (GatedTables tables = new GatedTables("");
                SampleUrls urls = new SampleUrls(tables.root, V2)) {
            tables.rig.setPolicy(
                    "version: 1\nschemas: {roots: [%s, %s], compatibility: full}".formatted(tables.root, urls.site()));

            for (Map.Entry<String, String> url : urls.withRefusals().entrySet()) {
                String name = tables.store(tables.file(V1));
                if (url.getValue().isEmpty()) {
                    tables.alter(name, URL_KEY, url.getKey());
                    assertThat(tables.stored(name).getParameters()).containsEntry(URL_KEY, url.getKey());
                } else {
                    assertRefused(() -> tables.alter(name, URL_KEY, url.getKey()))
                            .contains(url.getValue());
                    assertRefused(() -> tables.api().create_table(tables.draft(url.getKey())))
                            .contains(url.getValue());
                }
            }
        }
    }

    @Test
    void aTableThatHasSuchAUrlCanBeAlteredAndRepaired() throws Exception {
        try (GatedTables tables = new GatedTables("compatibility: backward");
                SampleUrls urls = new SampleUrls(tables.root, V1)) {
            String name = tables.store(tables.root.resolve("a b"));

            tables.alter(name, "comment", "still possible");
            tables.repoint(name, V2);

            assertThat(tables.stored(name).getParameters().get(URL_KEY)).endsWith("1.avsc");
        }
    }

    @Test
    void aLiteralTakesNoByteOrderMark() throws Exception {
        try (GatedTables tables = new GatedTables("compatibility: backward")) {
            String name = tables.store(tables.file(V1));

            assertRefused(() -> tables.alter(name, LITERAL_KEY, "\uFEFF" + V2)).contains("byte-order mark");
        }
    }
}
