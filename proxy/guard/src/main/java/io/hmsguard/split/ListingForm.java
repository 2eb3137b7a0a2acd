package io.hmsguard.split;

import io.hmsguard.metastore.Column;
import io.hmsguard.metastore.HiveTable;
import io.hmsguard.metastore.ListingCall;
import io.hmsguard.metastore.MetastoreClient;
import io.hmsguard.metastore.ReplyShape;
import io.hmsguard.metastore.Selector;
import io.hmsguard.metastore.TableFields;
import io.hmsguard.metastore.TableRef;
import io.hmsguard.wire.Elements;
import io.hmsguard.wire.Struct;
import io.hmsguard.wire.Value;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What decides the batches and the reply of one listing method.
 *
 * @param lastField a request with a later field comes from a newer client, and cannot be split safely
 * @param user the field that asks for privileges, or 0
 * @param trimming the first of three fields that trim each partition, or 0
 * @param max for a reply that has more than its list of partitions, the field of the maximum; else 0
 */
record ListingForm(int lastField, int user, int trimming, int max) {
    private static final int CAPABILITIES = 9;
    private static final int FILE_METADATA = 9;

    private static final Map<String, ListingForm> FORMS = Map.ofEntries(
            Map.entry("get_partitions", new ListingForm(3, 0, 0, 0)),
            Map.entry("get_partitions_with_auth", new ListingForm(5, 4, 0, 0)),
            Map.entry("get_partitions_ps", new ListingForm(4, 0, 0, 0)),
            Map.entry("get_partitions_ps_with_auth", new ListingForm(6, 5, 0, 0)),
            Map.entry("get_partitions_by_names", new ListingForm(3, 0, 0, 0)),
            Map.entry("get_partitions_by_filter", new ListingForm(4, 0, 0, 0)),
            Map.entry("get_partitions_req", new ListingForm(9, 0, 7, 0)),
            Map.entry("get_partitions_ps_with_auth_req", new ListingForm(13, 6, 10, 0)),
            Map.entry("get_partitions_by_names_req", new ListingForm(13, 0, 0, 0)),
            Map.entry("get_partitions_by_filter_req", new ListingForm(8, 0, 6, 0)),
            Map.entry("get_partitions_by_expr", new ListingForm(12, 0, 10, 5)),
            Map.entry("get_partitions_spec_by_expr", new ListingForm(12, 0, 10, 5)),
            Map.entry("get_partitions_pspec", new ListingForm(3, 0, 0, 3)),
            Map.entry("get_part_specs_by_filter", new ListingForm(4, 0, 0, 4)),
            Map.entry(Projections.METHOD, new ListingForm(11, 0, 0, 0)));

    static ListingForm of(ListingCall listing) throws Unsplittable {
        ListingForm form = FORMS.get(listing.method().name());
        if (form == null
                || !listing.fields()
                        .hasOnly(
                                IntStream.rangeClosed(1, form.lastField).boxed().collect(Collectors.toSet()))) {
            throw new Unsplittable("the request has an unknown field");
        }
        return form;
    }

    ListingRows rows(SplitRead read, ListingCall listing) throws IOException {
        if (listing.method().is(Projections.METHOD)) {
            return projected(read, listing);
        }
        BatchRequest request = batchRequest(read, listing);
        ReplyShape shape = listing.replyShape();
        if (max == 0) {
            return new PlainRows(read, request, shape.opening(), shape.closing());
        }
        // The same call for one partition gives all the rest of the reply.
        boolean wrapped = listing.method().takesRequest();
        Struct forOne = listing.fields().with(max, wrapped ? Value.i16(1) : Value.i32(1));
        Struct sample = read.metastore()
                .result(listing.method().name(), wrapped ? MetastoreClient.asOnlyArgument(forOne) : forOne);
        Struct.AroundList outer = cut(shape.cut(sample));
        if (!shape.holdsSpecs()) {
            return new PlainRows(read, request, outer.before(), outer.after());
        }
        HiveTable table =
                new HiveTable(read.metastore().table(listing.selection().table()));
        if (wrapped || isOn(table, "hive.hcatalog.partition.spec.grouping.enabled")) {
            return grouped(
                    read,
                    listing,
                    table,
                    request,
                    outer,
                    trimming != 0 && listing.fields().isTrue(trimming));
        }
        Struct.AroundList inner = cut(sample.aroundList(List.of(0, GroupedRows.ELSEWHERE), 1));
        return new PlainRows(read, request, inner.before(), inner.after());
    }

    private BatchRequest batchRequest(SplitRead read, ListingCall listing) throws IOException {
        Struct fields = listing.fields();
        TableRef table = listing.selection().table();
        boolean wantsPrivileges = user != 0 && fields.string(user).isPresent();
        boolean selects = listing.selector() instanceof Selector.Spec
                || listing.method().name().matches(".*_by_(filter|expr).*");
        if (wantsPrivileges || selects) {
            HiveTable stored = new HiveTable(read.metastore().table(table));
            Unsplittable.unless(
                    !wantsPrivileges || !isOn(stored, "PARTITION_LEVEL_PRIVILEGE"), "batches have no privileges");
            Unsplittable.unless(
                    !selects || !isOn(stored, "transactional"),
                    "a selection from a transactional table leaves out details that batches have");
        }
        if (!listing.method().takesRequest()) {
            return BatchRequest.plain(table);
        } else if (trimming != 0) {
            return BatchRequest.trimmed(table, fields, trimming);
        }
        Unsplittable.unless(!fields.isTrue(FILE_METADATA), "file metadata has one dictionary for the whole reply");
        return BatchRequest.like(fields);
    }

    private static ListingRows grouped(
            SplitRead read,
            ListingCall listing,
            HiveTable table,
            BatchRequest request,
            Struct.AroundList sample,
            boolean skipsColumns)
            throws Unsplittable {
        Struct spec = sample.list().structs().findFirst().orElseThrow(() -> new Unsplittable("no partition matches"));
        String location = table.storage()
                .string(HiveTable.LOCATION)
                .orElseThrow(() -> new Unsplittable("the table has no location"));
        // No projection gives descriptors without their columns, so the order of such specs is not asked for.
        Struct forOrder =
                Projections.of(listing.selection().table(), Projections.VALUES, skipsColumns ? "sd.location" : "sd");
        return new GroupedRows(
                read,
                SpecGrouper.like(spec, request, location),
                new SpecOrder(read, keysOf(table), forOrder),
                sample.before(),
                sample.after(),
                true);
    }

    private static ListingRows projected(SplitRead read, ListingCall listing) throws IOException {
        TableRef ref = listing.selection().table();
        HiveTable table = new HiveTable(read.metastore().table(ref));
        List<String> fields = Projections.fieldsOf(listing.fields());
        ReplyShape shape = listing.replyShape();
        if (fields.isEmpty()) {
            Unsplittable.unless(
                    listing.fields().strings(CAPABILITIES).findAny().isEmpty(),
                    "the metastore may transform it for this client");
            Struct forOne = TableFields.EXPRESSION_REQUEST
                    .write(ref)
                    .with(3, Value.string(""))
                    .with(5, Value.i16(1));
            Elements sample = cut(shape.cut(read.metastore()
                            .result("get_partitions_spec_by_expr", MetastoreClient.asOnlyArgument(forOne))))
                    .list();
            BatchRequest request = BatchRequest.trimmed(ref, Projections.projectionOf(listing.fields()), 1);
            return grouped(
                    read,
                    listing,
                    table,
                    request,
                    new Struct.AroundList(shape.opening(), sample, shape.closing()),
                    false);
        }
        boolean hasValues = fields.contains(Projections.VALUES);
        Struct request = hasValues
                ? listing.fields()
                : Projections.withFields(
                        listing.fields(),
                        Stream.concat(fields.stream(), Stream.of(Projections.VALUES))
                                .toList());
        return new GroupedRows(
                read,
                (metastore, names) -> Projections.specs(metastore, request, names),
                new SpecOrder(read, keysOf(table), request),
                shape.opening(),
                shape.closing(),
                hasValues);
    }

    private static Struct.AroundList cut(Optional<Struct.AroundList> found) throws Unsplittable {
        return found.orElseThrow(() -> new Unsplittable("the reply has an unknown form"));
    }

    static List<String> keysOf(HiveTable table) {
        return table.keys().stream().map(Column::name).toList();
    }

    private static boolean isOn(HiveTable table, String parameter) {
        return table.parameter(parameter).filter("true"::equalsIgnoreCase).isPresent();
    }
}
