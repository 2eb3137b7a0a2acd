package io.hmsguard.admin;

import com.google.common.io.Resources;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.io.IOException;
import java.util.Map;

/** The dashboard's static files, from the class path. Nothing comes from another host. */
final class StaticFiles {
    private static final String OWN = "io/hmsguard/admin/";
    private static final String UPLOT = "META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> FOLDERS = Map.of(
            "dashboard.css",
            OWN,
            "control.css",
            OWN,
            "live.js",
            OWN,
            "chart.js",
            OWN,
            "logo.svg",
            OWN,
            "uPlot.esm.js",
            UPLOT,
            "uPlot.min.css",
            UPLOT);
    private static final Map<String, String> TYPES =
            Map.of("css", "text/css; charset=utf-8", "js", "text/javascript; charset=utf-8", "svg", "image/svg+xml");

    private StaticFiles() {}

    static void serve(Context context) throws IOException {
        String name = context.pathParam("name");
        String folder = FOLDERS.get(name);
        String type = TYPES.get(name.substring(name.lastIndexOf('.') + 1));
        if (folder == null || type == null) {
            throw new NotFoundResponse("There is no such file.");
        }
        context.header("Cache-Control", "max-age=300")
                .contentType(type)
                .result(Resources.toByteArray(Resources.getResource(folder + name)));
    }
}
