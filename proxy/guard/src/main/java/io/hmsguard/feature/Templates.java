package io.hmsguard.feature;

import gg.jte.Content;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import java.util.Map;

/** The dashboard's precompiled templates, which escape all text. */
public final class Templates {
    private static final TemplateEngine ENGINE = TemplateEngine.createPrecompiled(ContentType.Html);

    private Templates() {}

    /** The name is a path below {@code src/main/jte}, without the extension. */
    public static Content fill(String name, Map<String, Object> values) {
        return output -> ENGINE.render(name + ".jte", values, output);
    }
}
