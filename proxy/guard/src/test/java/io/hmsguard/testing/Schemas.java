package io.hmsguard.testing;

/** Avro schemas for tests, written with single quotes. */
public final class Schemas {
    public static final String URL_KEY = "avro.schema.url";
    public static final String LITERAL_KEY = "avro.schema.literal";

    public static final String ID = "{'name':'id','type':'long'}";
    public static final String NOTE = "{'name':'note','type':['null','string'],'default':null}";
    public static final String V1 = record(ID);
    public static final String V2 = record(ID, NOTE);

    /** It cannot read the files of the others. */
    public static final String BREAKING = record(ID, "{'name':'price','type':'double'}");

    private Schemas() {}

    public static String record(String... fields) {
        return ("{'type':'record','name':'Event','fields':[" + String.join(",", fields) + "]}").replace('\'', '"');
    }
}
