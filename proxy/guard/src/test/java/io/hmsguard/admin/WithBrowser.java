package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Metastores.ALL;
import static io.hmsguard.testing.Metastores.DB;
import static io.hmsguard.testing.Refusals.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.hmsguard.testing.Browser;
import io.hmsguard.testing.Rig;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A browser on the dashboard of a guard, which each test starts for itself. */
abstract class WithBrowser {
    final Browser browser = Browser.shared();
    Rig rig;

    @AfterEach
    void stopGuard() throws Exception {
        browser.leave();
        if (rig != null) {
            rig.close();
        }
    }

    void open(String path) {
        browser.open(rig.admin.url() + path);
    }

    String refuse(String user) {
        return refusalOf(() -> rig.as(user).get_partitions(DB, "big", ALL));
    }

    /** Loads the page until the part says all this, which is quicker than waiting for live updates. */
    void awaitPage(String path, String selector, String... texts) {
        eventually(() -> {
            open(path);
            assertThat(browser.text(selector)).contains(texts);
        });
    }

    /** The same, while the guard's clock runs. */
    void awaitPageAsTimePasses(String path, String selector, String... texts) {
        eventually(() -> {
            rig.clock.advance(Duration.ofSeconds(3));
            open(path);
            assertThat(browser.text(selector)).contains(texts);
        });
    }

    /** Nothing may scroll sideways, be cut off, or be hidden at a tablet's or a phone's width. */
    void assertWholeOnSmallScreens(String path, String... texts) {
        for (int width : List.of(900, 375)) {
            browser.emulate(width, "light");
            open(path);
            assertThat(browser.text("main")).as("%s at %s", path, width).contains(texts);
            assertThat((List<?>) browser.driver.executeScript("""
                            return [...document.querySelectorAll("html, main :not(#chart, #chart *, input, select, pre.rule)")]
                              .filter((element) => element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1)
                              .map((element) => element.outerHTML.slice(0, 120))"""))
                    .as("%s at %s", path, width)
                    .isEmpty();
        }
    }
}
