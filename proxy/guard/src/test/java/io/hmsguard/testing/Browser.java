package io.hmsguard.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The system's Chromium, headless. */
public final class Browser implements AutoCloseable {
    private static Browser shared;

    public final ChromeDriver driver;

    public Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.onPath("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if ("root".equals(System.getProperty("user.name"))) {
            options.addArguments("--no-sandbox"); // it will not start as root otherwise
        }
        options.setAcceptInsecureCerts(true); // the tests make their own certificates
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(Programs.onPath("chromedriver").toFile())
                        .build(),
                options);
    }

    /** Returns the one browser that all tests share, blank, wide and with no cookies. Do not close it. */
    public static synchronized Browser shared() {
        if (shared == null) {
            shared = new Browser();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        shared.leave();
        shared.driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
        shared.emulate(1400, "light");
        shared.takeErrors();
        return shared;
    }

    public void open(String url) {
        driver.get(url);
    }

    /** Leaves the page, so that it does not go on asking a port that another test may get. */
    public void leave() {
        open("about:blank");
    }

    /** Fills in the login form that is on screen, and waits until it is gone. */
    public void signIn(String token) {
        find("[name=token]").sendKeys(token, Keys.ENTER);
        Conditions.eventually(() -> assertThat(count("[name=token]")).isZero());
    }

    /** Pastes into the search at the top of the page, and waits for the list. */
    public void search(String text) {
        driver.executeScript("document.body.id = 'before'; document.getElementById('find').focus()");
        driver.executeCdpCommand("Input.insertText", Map.of("text", text));
        type(Keys.ENTER);
        Conditions.eventually(() -> assertThat(count("body:not(#before) #list")).isOne());
    }

    public void emulate(int width, String colourScheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colourScheme))));
    }

    public WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** In one step, since live updates replace elements at any moment. */
    public String text(String selector) {
        return String.valueOf(driver.executeScript("return document.querySelector(arguments[0])?.innerText", selector));
    }

    public long count(String selector) {
        return (Long) driver.executeScript("return document.querySelectorAll(arguments[0]).length", selector);
    }

    public void follow(String selector) {
        driver.get((String) driver.executeScript("return document.querySelector(arguments[0]).href", selector));
    }

    public void type(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Script errors, failed loads, and anything blocked for coming from another host. */
    public List<String> takeErrors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
                .map(LogEntry::getMessage)
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
