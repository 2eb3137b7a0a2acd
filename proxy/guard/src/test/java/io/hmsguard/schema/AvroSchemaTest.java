package io.hmsguard.schema;

import static io.hmsguard.testing.Schemas.V1;
import static io.hmsguard.testing.Schemas.V2;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AvroSchemaTest {
    private static void assertInvalid(String schema, String words) {
        assertThatThrownBy(() -> AvroSchema.parse(schema))
                .isInstanceOf(InvalidSchemaException.class)
                .hasMessageContaining(words);
    }

    /** Each type holds the one before so many times. The JSON stays flat. */
    private static String chain(int length, int uses) {
        return record(IntStream.range(0, length)
                .mapToObj(i -> "{'name':'f%d','type':{'type':'record','name':'T%d','fields':[%s]}}"
                        .formatted(
                                i,
                                i,
                                IntStream.range(0, uses)
                                        .mapToObj(use -> "{'name':'u%d','type':'%s'}"
                                                .formatted(use, i == 0 ? "int" : "T" + (i - 1)))
                                        .collect(Collectors.joining(","))))
                .toArray(String[]::new));
    }

    @Test
    void whatHiveCannotReadIsInvalid() {
        assertInvalid("", "is empty");
        assertInvalid("\"string\"", "not a record");
        assertInvalid("{\"type\":\"array\",\"items\":\"int\"}", "not a record");
        assertInvalid(V1.replace("\"id\"", "“id”"), "line 1 has U+201C (left double quotation mark)");
        assertInvalid(V1.replace(",", ",\n\u00a0"), "line 2 has U+00A0 (no-break space)");
        assertInvalid(V1 + V1, "not valid JSON");
        assertInvalid(record("{'name':'next','type':['null','Event']}"), "recursive in field \"next\"");
        assertInvalid(
                record("{'name':'p','type':{'type':'bytes','logicalType':'decimal','precision':40}}"),
                "precision from 1 to 38");
        assertInvalid(record("{'name':'c','type':{'type':'string','logicalType':'char'}}"), "maxLength");
    }

    @Test
    void depthAndSizeByWayOfNamesAreLimitedToo() {
        assertInvalid(chain(5000, 1), "nested more than 50 deep");
        assertInvalid(chain(45, 2), "more than 100,000 types");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileAsPeopleSaveItIsTheSameSchema(String encoding) throws Exception {
        byte[] saved = ("\uFEFF// the event\r\n" + V2.replace(",", ",\r\n\t") + "\r\n").getBytes(encoding);

        assertThat(AvroSchema.parse(saved)).isEqualTo(AvroSchema.parse(V2));
    }

    @Property(tries = 200, seed = "1")
    void aMarkIsKnownUntilTheSchemaIsEdited(@ForAll long seed) throws Exception {
        AvroSchema schema = AvroSchema.parse(RandomSchemas.of(seed));

        assertThat(InlineMark.isIntactIn(schema.literal())).isTrue();
        assertThat(InlineMark.isIntactIn(schema.literal().replace("R0", "Other")))
                .isFalse();
        assertThat(InlineMark.removeFrom(schema.literal())).isEqualTo(schema.json());
        assertThat(AvroSchema.parse(schema.literal()).literal()).isEqualTo(schema.literal());
    }
}
