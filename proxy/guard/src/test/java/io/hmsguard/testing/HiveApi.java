package io.hmsguard.testing;

import io.hmsguard.sandbox.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.thrift.TBase;
import org.apache.thrift.TFieldIdEnum;

/** The generated API of one Hive release, from its own jar. */
public final class HiveApi {
    public static final List<String> VERSIONS = List.of("2.3.10", "3.1.3", "4.0.1", "4.1.0");
    private static final String PACKAGE = "org.apache.hadoop.hive.metastore.api.";

    private final ClassLoader loader;

    public HiveApi(String version) {
        try {
            URL jar = Checkout.root()
                    .resolve("proxy/guard/target/hive-apis/" + version + ".jar")
                    .toUri()
                    .toURL();
            loader = new URLClassLoader(new URL[] {jar}, HiveApi.class.getClassLoader()) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    if (!name.startsWith(PACKAGE)) {
                        return super.loadClass(name, resolve);
                    }
                    Class<?> loaded = findLoadedClass(name);
                    return loaded != null ? loaded : findClass(name);
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Set<String> methods() throws ClassNotFoundException {
        return Arrays.stream(
                        loader.loadClass(PACKAGE + "ThriftHiveMetastore$Iface").getDeclaredMethods())
                .map(Method::getName)
                .collect(Collectors.toSet());
    }

    /** The field of the method's result that holds a {@code MetaException}. */
    public Optional<Integer> metaExceptionField(String method) throws ReflectiveOperationException {
        Class<?> result = loader.loadClass(PACKAGE + "ThriftHiveMetastore$" + method + "_result");
        for (Object key : ((Map<?, ?>) result.getField("metaDataMap").get(null)).keySet()) {
            TFieldIdEnum field = (TFieldIdEnum) key;
            if (result.getDeclaredField(field.getFieldName())
                    .getType()
                    .getSimpleName()
                    .equals("MetaException")) {
                return Optional.of((int) field.getThriftFieldId());
            }
        }
        return Optional.empty();
    }

    /** The name of a field in the struct that the path leads to from the method's arguments. */
    public String argumentName(String method, List<Integer> path, int id) throws ReflectiveOperationException {
        Class<?> struct = loader.loadClass(PACKAGE + "ThriftHiveMetastore$" + method + "_args");
        for (int step : path) {
            Type type = struct.getDeclaredField(fieldName(struct, step)).getGenericType();
            struct = (Class<?>) (type instanceof ParameterizedType list ? list.getActualTypeArguments()[0] : type);
        }
        return fieldName(struct, id);
    }

    private static String fieldName(Class<?> struct, int id) throws ReflectiveOperationException {
        return ((TBase<?, ?>) struct.getConstructor().newInstance())
                .fieldForId(id)
                .getFieldName();
    }

    /** An empty struct, such as {@code ThriftHiveMetastore$get_table_args}. */
    public TBase<?, ?> newStruct(String name) throws ReflectiveOperationException {
        return (TBase<?, ?>) loader.loadClass(PACKAGE + name).getConstructor().newInstance();
    }
}
