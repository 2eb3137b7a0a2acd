package io.hmsguard.sandbox.metastore4;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.SerializationUtilities;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFLower;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPEqualOrLessThan;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** Serialises {@code day <= VALUE}, and then {@code lower(day) <= VALUE}, for each value, as Hive's compiler does. */
public final class ExpressionWriter {
    private ExpressionWriter() {}

    /** Writes them to the file {@code expressions}, one a line in base64. */
    public static void main(String[] values) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String value : values) {
            ExprNodeDesc day = new ExprNodeColumnDesc(TypeInfoFactory.stringTypeInfo, "day", null, true);
            for (ExprNodeDesc left : List.of(day, apply(TypeInfoFactory.stringTypeInfo, new GenericUDFLower(), day))) {
                ExprNodeGenericFuncDesc comparison = apply(
                        TypeInfoFactory.booleanTypeInfo,
                        new GenericUDFOPEqualOrLessThan(),
                        left,
                        new ExprNodeConstantDesc(value));
                lines.add(Base64.getEncoder()
                        .encodeToString(SerializationUtilities.serializeObjectWithTypeInformation(comparison)));
            }
        }
        Files.write(Path.of("expressions"), lines);
    }

    private static ExprNodeGenericFuncDesc apply(TypeInfo type, GenericUDF function, ExprNodeDesc... arguments) {
        return new ExprNodeGenericFuncDesc(type, function, new ArrayList<>(List.of(arguments)));
    }
}
