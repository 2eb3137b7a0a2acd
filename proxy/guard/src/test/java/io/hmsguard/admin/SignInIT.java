package io.hmsguard.admin;

import static io.hmsguard.testing.Conditions.eventually;
import static io.hmsguard.testing.Refusals.incidentIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hmsguard.sandbox.Haproxy;
import io.hmsguard.testing.Metastores;
import io.hmsguard.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Cookie;

class SignInIT extends WithBrowser {
    private static final String SECURED = "admin: {listen: 127.0.0.1:0, token-file: token}";

    @BeforeEach
    void start() throws Exception {
        rig = new Rig(Metastores.hive4(), "max-partitions: 10", SECURED);
    }

    private Cookie session() {
        return Iterables.getOnlyElement(browser.driver.manage().getCookies());
    }

    private int statusWith(Cookie cookie) throws Exception {
        return rig.admin
                .get("/policy", "Cookie", cookie.getName() + "=" + cookie.getValue())
                .statusCode();
    }

    @Test
    void signingOutEndsThatSessionForGoodAndNoOther() throws Exception {
        open("/");
        browser.signIn(Rig.TOKEN);
        Cookie other = session();
        browser.driver.manage().deleteAllCookies();
        open("/");
        browser.signIn(Rig.TOKEN);
        Cookie ended = session();
        assertThat(statusWith(ended)).isEqualTo(200);

        browser.find(".quiet").click();

        eventually(() -> assertThat(browser.count("[name=token]")).isOne());
        assertThat(statusWith(ended)).isEqualTo(401);
        rig.restart();
        assertThat(statusWith(ended)).isEqualTo(401);
        assertThat(statusWith(other)).isEqualTo(200);
    }

    @Test
    void aLinkLeadsToItsPageAndACsvLinkToItsDownload(@TempDir Path downloads) {
        String link = "/incidents?user=ann@EXAMPLE.COM&rule=schemas:default&q=(none)";
        open(link);
        browser.signIn(Rig.TOKEN);
        assertThat(browser.driver.getCurrentUrl()).endsWith(link);

        String id = incidentIn(refuse("ann"));
        awaitPage("/incidents", "#list", id);
        browser.driver.manage().deleteAllCookies();
        browser.driver.executeCdpCommand(
                "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", downloads.toString()));
        open("/incidents.csv?user=ann");
        browser.signIn(Rig.TOKEN);

        assertThat(browser.text("#list")).contains(id);
        eventually(
                () -> assertThat(downloads.resolve("incidents.csv")).content().contains(id));
    }

    @Test
    void twoGuardsOnOneHostKeepTheirOwnSessions(@TempDir Path folder) throws Exception {
        String token = "the-token-of-another-guard";
        Path file = Files.writeString(folder.resolve("token"), token);
        try (Rig second = Rig.scripted("", "admin: {listen: 127.0.0.1:0, token-file: '" + file + "'}")) {
            open("/");
            browser.signIn(Rig.TOKEN);
            browser.open(second.admin.url());
            browser.signIn(token);

            open("/");
            assertThat(browser.text("h1")).isEqualTo("Overview");
        }
    }

    @Test
    void everythingWorksBehindAReverseProxyThatEndsTls(@TempDir Path folder) throws Exception {
        String error = refuse("ann");
        try (Haproxy proxy = ReverseProxy.start(folder, rig.admin)) {
            String url = "https://127.0.0.1:" + proxy.port();
            browser.open(url + "/policy?period=7d");
            browser.signIn(Rig.TOKEN);
            assertThat(browser.driver.getCurrentUrl()).isEqualTo(url + "/policy?period=7d");
            Cookie cookie = session();
            assertThat(cookie.isSecure()).isTrue();

            browser.search("a long trace ".repeat(3000) + error);
            eventually(() -> assertThat(browser.text("#list")).contains(incidentIn(error)));
            assertThat(browser.driver.getCurrentUrl()).startsWith(url);

            browser.open(url);
            refuse("bob");
            eventually(() -> assertThat(browser.text("#latest")).contains("bob"));
            assertThat(browser.takeErrors()).isEmpty();

            browser.find(".quiet").click();
            eventually(() -> assertThat(browser.driver.getCurrentUrl()).isEqualTo(url + "/login"));
            assertThat(statusWith(cookie)).isEqualTo(401);

            browser.signIn(Rig.TOKEN);
            rig.stop();
            eventually(() -> assertThat(browser.find("#outdated").getText()).contains("The guard does not answer"));
            assertThat(browser.text("#latest"))
                    .as("the proxy's error page has not replaced it")
                    .contains("bob");
            rig.start();
        }
    }
}
