package io.hmsguard.schema;

import static io.hmsguard.testing.Schemas.ID;
import static io.hmsguard.testing.Schemas.NOTE;
import static io.hmsguard.testing.Schemas.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.SchemaCompatibility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvolutionTest {
    private static AvroSchema with(String fields) throws InvalidSchemaException {
        return AvroSchema.parse(record(fields));
    }

    private static List<String> problems(AvroSchema next, Compatibility demanded, AvroSchema... earlier) {
        return SchemaEvolution.problems(
                next,
                Arrays.stream(earlier)
                        .map(schema -> new SchemaEvolution.EarlierSchema("old", schema))
                        .toList(),
                demanded);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            BACKWARD | {'name':'a','type':'long'} | {'name':'a','type':'int'} | Field "a" changes from long to int
            FORWARD  | {'name':'a','type':'int'} | {'name':'a','type':'long'} | Field "a" changes from int to long
            FORWARD  | {'name':'a','type':['string','null'],'default':null} | {'name':'b','type':'int'} | Field "a" is removed and had a default that
            FORWARD  | {'name':'a','type':{'type':'long','logicalType':'timestamp-millis'}} | {'name':'a','type':{'type':'long','logicalType':'timestamp-micros'}} | from timestamp-millis to timestamp-micros
            FORWARD  | {'name':'a','type':{'type':'enum','name':'E','symbols':['X']}} | {'name':'a','type':{'type':'enum','name':'E','symbols':['X','Y']}} | gains the symbols [Y]
            BACKWARD | {'name':'a','type':{'type':'int','logicalType':'time-millis'}} | {'name':'a','type':{'type':'long','logicalType':'time-micros'}} | from time-millis to time-micros
            BACKWARD | {'name':'a','type':{'type':'fixed','name':'F','size':8,'logicalType':'decimal','precision':9,'scale':2}} | {'name':'a','type':{'type':'fixed','name':'F','size':8,'logicalType':'decimal','precision':9,'scale':4}} | Keep the scale
            FULL     | {'name':'a','type':['null','int']} | {'name':'a','type':'int'} | Field "a" changes from null
            BACKWARD | {'name':'a','type':{'type':'enum','name':'E','symbols':['X','Y']}} | {'name':'a','type':{'type':'enum','name':'E','symbols':['X']}} | loses the symbols [Y]
            BACKWARD | {'name':'a','type':{'type':'fixed','name':'F','size':1}} | {'name':'a','type':{'type':'fixed','name':'F','size':2}} | size from 1 to 2
            BACKWARD | {'name':'a','type':['null',{'type':'record','name':'R','fields':[]}]} | {'name':'a','type':['null',{'type':'record','name':'R','fields':[{'name':'b','type':'int'}]}]} | Field "a.b" is new
            """)
    void aFaultIsNamedByItsField(Compatibility demanded, String before, String after, String words) throws Exception {
        assertThat(problems(with(after), demanded, with(before)))
                .singleElement()
                .asString()
                .contains(words);
        assertThat(problems(with(after), Compatibility.NONE, with(before))).isEmpty();
    }

    @Test
    void anEnumWithADefaultMayGainSymbolsInBothDirections() throws Exception {
        String field = "{'name':'a','type':{'type':'enum','name':'E','symbols':[%s],'default':'X'}}";

        assertThat(problems(with(field.formatted("'X','Y'")), Compatibility.FULL, with(field.formatted("'X'"))))
                .isEmpty();
    }

    @Test
    void onlyTransitiveLooksPastTheLastVersion() throws Exception {
        AvroSchema retyped = with(ID + ",{'name':'note','type':'int','default':0}");

        assertThat(problems(retyped, Compatibility.BACKWARD, with(ID + "," + NOTE), with(ID)))
                .isEmpty();
        assertThat(problems(retyped, Compatibility.BACKWARD_TRANSITIVE, with(ID + "," + NOTE), with(ID)))
                .isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'name':'a','type':'int'} | {'name':'b','type':'string'} | {'name':'a','type':'int'},{'name':'b','type':['null','string'],'default':null}
            {'name':'a','type':'int'} | {'name':'b','type':'int','default':3},{'name':'a','type':'long'} | {'name':'a','type':'long'},{'name':'b','type':'int','default':3}
            {'name':'a','type':'int'} | {'name':'a','type':'float'} | {'name':'a','type':'double'}
            {'name':'a','type':'long'} | {'name':'a','type':['null','int'],'default':null} | {'name':'a','type':['null','long'],'default':null}
            {'name':'a','type':'int','default':1} | {'name':'a','type':['null','int']} | {'name':'a','type':['int','null'],'default':1}
            {'name':'a','type':'int'} | {'name':'b','type':'int','aliases':['a']} | {'name':'b','type':'int','aliases':['a']}
            {'name':'a','type':{'type':'enum','name':'E','symbols':['X']}} | {'name':'a','type':{'type':'enum','name':'E','symbols':['Y']}} | {'name':'a','type':{'type':'enum','name':'E','symbols':['X','Y']}}
            {'name':'a','type':{'type':'record','name':'R','fields':[]}} | {'name':'b','type':{'type':'record','name':'R','fields':[{'name':'c','type':'int','default':0}]}} | {'name':'a','type':{'type':'record','name':'R','fields':[{'name':'c','type':'int','default':0}]}},{'name':'b','type':['null','R'],'default':null}
            """)
    void aMergeReadsBothAndChangesNothingASecondTime(String current, String offered, String expected) throws Exception {
        AvroSchema merged = SchemaMerge.merge(with(current), with(offered));

        assertThat(merged.json()).isEqualTo(with(expected).avro().toString());
        assertThat(problems(merged, Compatibility.BACKWARD, with(current))).isEmpty();
        assertThat(SchemaMerge.merge(merged, with(offered))).isEqualTo(merged);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"'float'", "'string'", "['null','string']", "{'type':'long','logicalType':'timestamp-millis'}"})
    void typesThatDoNotWidenAreNotMerged(String type) {
        assertThatThrownBy(() -> SchemaMerge.merge(with(ID), with("{'name':'id','type':" + type + "}")))
                .hasMessageContaining("field \"id\"");
    }

    /** Avro's own checker is the weaker one, but for the names of nested records, which engines do not compare. */
    @Property(tries = 500, seed = "3")
    void anySchemaFollowsItselfAndNonePassesThatAvroCannotResolve(@ForAll long one, @ForAll long other)
            throws Exception {
        AvroSchema before = AvroSchema.parse(RandomSchemas.of(one));
        AvroSchema after = AvroSchema.parse(RandomSchemas.of(other));
        boolean resolves =
                SchemaCompatibility.checkReaderWriterCompatibility(after.avro(), before.avro())
                        .getResult()
                        .getIncompatibilities()
                        .stream()
                        .allMatch(fault ->
                                fault.getType() == SchemaCompatibility.SchemaIncompatibilityType.NAME_MISMATCH);

        assertThat(problems(before, Compatibility.FULL, before)).isEmpty();
        assertThat(resolves || !problems(after, Compatibility.BACKWARD, before).isEmpty())
                .isTrue();
    }

    @Property(tries = 200, seed = "2")
    void mergingASchemaWithItselfGivesItBack(@ForAll long seed) throws Exception {
        AvroSchema schema = AvroSchema.parse(RandomSchemas.of(seed));

        assertThat(SchemaMerge.merge(schema, schema).json())
                .isEqualTo(schema.avro().toString());
    }
}
