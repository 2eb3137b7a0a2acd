package io.hmsguard.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hmsguard.metastore.Cost;
import io.hmsguard.metastore.Count;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.PartitionNames;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selection;
import io.hmsguard.metastore.TableFields;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import io.hmsguard.wire.WireReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.thrift.protocol.TType;
import org.jspecify.annotations.Nullable;

/**
 * Lists the names that a filter matches. No method returns those, so they are made from the partitions' values.
 *
 * <p>Hive 4 gives the values by the same SQL as the listing. Earlier versions give them only through JDO, which compares
 * the text of names. That is used where it must mean the same, and only if the listing's own count agrees.
 */
final class FilterNames implements NameLister {
    private static final long BYTES_PER_ROW = 4 * Cost.BYTES_PER_NAME;

    private final SplitRead read;
    private final Selection selection;
    private final Count size;
    private final HiveTable table;
    private final List<String> keys;
    private final @Nullable Struct projection;
    private String previous = "";
    private boolean ascending;
    private boolean comparesEscapes;

    private FilterNames(SplitRead read, Selection selection, Count size, @Nullable Struct projection)
            throws IOException {
        this.read = read;
        this.selection = selection;
        this.size = size;
        this.table = new HiveTable(read.metastore().table(selection.table()));
        this.keys = ListingForm.keysOf(table);
        this.projection = projection;
    }

    static FilterNames of(SplitRead read, ListingCall listing, Count size) throws IOException {
        Selection selection = listing.selection();
        Struct allValues = Projections.of(selection.table(), Projections.VALUES);
        Struct projection = null;
        if (listing.method().is(Projections.METHOD)) {
            projection = Projections.fieldsOf(listing.fields()).isEmpty()
                    ? allValues
                    : Projections.withFields(listing.fields(), List.of(Projections.VALUES));
        } else if (read.metastore().isHive4OrLater(selection.table())) {
            projection = Projections.withFilter(allValues, selection.selector().describe());
        }
        return new FilterNames(read, selection, size, projection);
    }

    @Override
    public boolean hasStoredNames() {
        return false;
    }

    @Override
    public void list(NameBatches into) throws IOException {
        previous = "";
        ascending = true;
        MetastoreClient metastore = NameLister.costly(read, size, BYTES_PER_ROW);
        long rows = projection == null
                ? listThroughJdo(metastore, into)
                : metastore.list(
                        Projections.METHOD,
                        MetastoreClient.asOnlyArgument(projection),
                        ReplyShape.WRAPPED_SPECS,
                        namesTo(into, List.of()));
        Unsplittable.unless(rows <= selection.max() || ascending, "it is not known which partitions come first");
    }

    private long listThroughJdo(MetastoreClient metastore, NameBatches into) throws IOException {
        String filter = selection.selector().describe();
        String words = filter.toLowerCase(Locale.ROOT);
        List<Integer> compared = IntStream.range(0, keys.size())
                .filter(i -> Pattern.compile("\\b" + Pattern.quote(keys.get(i)) + "\\b")
                        .matcher(words)
                        .find())
                .boxed()
                .toList();
        // For another type of key, this call would load every partition whole.
        Unsplittable.unless(
                compared.stream().allMatch(i -> table.keys().get(i).type().equals("string")),
                "it compares a key that is not a string");
        Struct request = TableFields.VALUES_REQUEST
                .write(selection.table())
                .with(3, Value.list(TType.STRUCT, table.encodedKeys().toList()))
                .with(5, Value.string(filter))
                .with(7, Value.bool(true))
                .with(8, Value.i64(-1));
        long before = read.metastore().countByFilter(selection.table(), filter);
        long rows = metastore.list(
                "get_partition_values",
                MetastoreClient.asOnlyArgument(request),
                ReplyShape.WRAPPED_LIST,
                namesTo(into, compared));
        Unsplittable.unless(
                !comparesEscapes
                        && (rows == before || rows == read.metastore().countByFilter(selection.table(), filter)),
                "JDO and SQL may match different partitions");
        return rows;
    }

    private ReplyShape.Rows namesTo(NameBatches into, List<Integer> comparedKeys) {
        return (reader, type, count) -> {
            for (int i = 0; i < count; i++) {
                List<String> values = readValues(reader);
                for (int key : comparedKeys) {
                    comparesEscapes |= !PartitionNames.escape(values.get(key)).equals(values.get(key));
                }
                String name = PartitionNames.of(keys, values);
                ascending &= name.compareTo(previous) > 0;
                previous = name;
                if (into.names() < selection.max()) {
                    into.add(UTF_8.encode(name));
                }
            }
        };
    }

    private static List<String> readValues(WireReader reader) throws IOException {
        List<String> values = new ArrayList<>();
        reader.readField(1, TType.LIST, () -> {
            for (int left = reader.readListOf(TType.STRING); left > 0; left--) {
                values.add(Value.text(reader.readShortBinary()));
            }
        });
        return values;
    }
}
